#include "scenario/first_format.h"

#include <algorithm>
#include <ranges>

#include "llvm/ADT/STLExtras.h"

namespace heddle {
namespace {

namespace json = llvm::json;

// There an object was its number, and a handle its rank among those of that object which were at hand, newest
// first. Each handle was used once. A class without objects had a constructor that did nothing.
class Converter {
 public:
  explicit Converter(const ClassModel& model) : model_(model) {}

  bool add(const json::Array& line) {
    const auto part = line[0].getAsString();
    const auto thread = line[1].getAsInteger();
    const auto signature = line[2].getAsString();
    const auto object = line[3].getAsInteger();
    if (!part || !thread || !signature || !object || *object < 0 || line[4].getAsArray() == nullptr)
      return false;
    const auto id = static_cast<int64_t>(++count_);
    json::Object step{{"id", id}, {"call", signature->str()}};
    json::Array arguments = *line[4].getAsArray();
    const std::optional<uint32_t> index = model_.find(signature->str());
    if (*part == "object") {
      if (model_.constructors().empty()) return true;
      // What was taken for a singleton has turned out to have a factory.
      if (!index && !model_.accessor.signature.empty()) step["call"] = model_.accessor.signature;
    } else if (index) {
      const Operation& operation = model_.operations[*index];
      const Handle here = {id, operation.makes, operation.receiver == kNoResource ? 0 : *object,
                           *part == "thread" ? *thread : kMainThread};
      if (!bind(operation, here, step, arguments)) return false;
      if (operation.makes != kNoResource) at_hand_.push_back(here);
    }
    step["in"] =
        *part == "thread" ? json::Value(*thread) : json::Value(*part == "object" ? "prefix" : part->str());
    step["with"] = std::move(arguments);
    lines_.emplace_back(std::move(step));
    return true;
  }

  std::vector<json::Value> lines() && { return std::move(lines_); }

 private:
  static constexpr int64_t kMainThread = -1;

  struct Handle {
    int64_t id;
    ResourceId resource;
    int64_t object;
    int64_t thread;
  };

  bool bind(const Operation& operation, const Handle& here, json::Object& step, json::Array& arguments) {
    if (operation.receiver == kObject) step["on"] = object_id(here.object);
    if (operation.receiver != kObject && operation.receiver != kNoResource) {
      if (arguments.empty()) return false;
      step["on"] = take(operation.receiver, arguments.front(), here);
      arguments = json::Array(llvm::drop_begin(arguments));
    }
    for (size_t i = 0; i < std::min(arguments.size(), operation.parameters.size()); ++i)
      bind(operation.parameters[i].type, arguments[i], here);
    return true;
  }

  void bind(const Type& type, json::Value& value, const Handle& here) {
    if (type.kind == TypeKind::Resource) {
      value = type.resource == kObject ? object_id(value.getAsInteger().value_or(-1))
                                       : take(type.resource, value, here);
    }
    json::Array* built = type.kind == TypeKind::Built ? value.getAsArray() : nullptr;
    if (built == nullptr || built->empty()) return;
    const std::optional<size_t> form = type.find_form(built->front().getAsString().value_or("").str());
    for (size_t i = 1; form && i < built->size() && i <= type.forms[*form].parts.size(); ++i)
      bind(type.forms[*form].parts[i - 1], (*built)[i], here);
  }

  // The objects came first.
  int64_t object_id(int64_t number) const { return number < 0 || number >= count_ ? 0 : number + 1; }

  int64_t take(ResourceId resource, const json::Value& rank, const Handle& here) {
    std::vector<int64_t> fitting;
    for (const Handle& handle : std::views::reverse(at_hand_)) {
      const bool ordered =
          handle.thread == here.thread || handle.thread == kMainThread || here.thread == kMainThread;
      if (ordered && handle.resource == resource && handle.object == here.object)
        fitting.push_back(handle.id);
    }
    if (fitting.empty()) return 0;
    const int64_t id = fitting[static_cast<uint64_t>(rank.getAsInteger().value_or(0)) % fitting.size()];
    std::erase_if(at_hand_, [id](const Handle& handle) { return handle.id == id; });
    return id;
  }

  const ClassModel& model_;
  int64_t count_ = 0;
  std::vector<Handle> at_hand_;
  std::vector<json::Value> lines_;
};

}  // namespace

std::optional<std::vector<json::Value>> convert_first_format(const ClassModel& model,
                                                             const std::vector<json::Value>& lines) {
  Converter converter(model);
  for (const json::Value& line : lines) {
    const json::Array* fields = line.getAsArray();
    if (fields == nullptr || fields->size() != 5 || !converter.add(*fields)) return std::nullopt;
  }
  return std::move(converter).lines();
}

}  // namespace heddle
