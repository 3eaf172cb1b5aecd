// A stored scenario has a line of JSON for each call: ["thread", 1, "withdraw(int)", 0, [10]] is the second
// thread, the signature, the object and the arguments. A built value is its form's name and then its parts.

#include <algorithm>

#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace json = llvm::json;

// Forms of one type can look alike, as two alternatives of a variant do.
std::string form_name(const Type& type, size_t form) {
  const auto end = type.forms.begin() + static_cast<ptrdiff_t>(form);
  const auto earlier = std::ranges::count(type.forms.begin(), end, end->display, &Form::display);
  return earlier == 0 ? end->display : concat(end->display, " #", earlier + 1);
}

json::Value store_value(const Type& type, const Value& value) {
  if (type.kind == TypeKind::Floating) return value.real;
  if (type.kind == TypeKind::String) {
    // JSON holds only text.
    if (json::isUTF8(value.text)) return value.text;
    return json::Array(std::vector<unsigned char>(value.text.begin(), value.text.end()));
  }
  if (type.kind != TypeKind::Built) return value.number;
  json::Array stored;
  stored.push_back(form_name(type, value.number));
  for (size_t i = 0; i < value.parts.size(); ++i) {
    stored.push_back(store_value(type.forms[value.number].parts[i], value.parts[i]));
  }
  return stored;
}

void store_calls(const ClassModel& model, const char* part, size_t thread, const std::vector<Call>& calls,
                 llvm::raw_ostream& out) {
  for (const Call& call : calls) {
    const Operation& operation = model.operations[call.operation];
    json::Array arguments;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      arguments.push_back(store_value(operation.parameters[i].type, call.arguments[i]));
    }
    out << json::Value({part, thread, operation.signature, call.object, std::move(arguments)}) << '\n';
  }
}

[[noreturn]] void damaged() { throw Error("the stored test is damaged"); }

template <class Maybe>
auto present(const Maybe& maybe) {
  if (!maybe) damaged();
  return *maybe;
}

uint32_t load_index(const json::Value& stored, uint32_t limit) {
  const int64_t index = present(stored.getAsInteger());
  if (index < 0 || index >= limit) damaged();
  return static_cast<uint32_t>(index);
}

std::string load_bytes(const json::Value& stored) {
  if (const auto text = stored.getAsString()) return text->str();
  std::string bytes;
  for (const json::Value& byte : present(stored.getAsArray()))
    bytes += static_cast<char>(load_index(byte, 256));
  return bytes;
}

Value load_value(const Type& type, const json::Value& stored);

Value load_built_value(const Type& type, const json::Array& stored) {
  if (stored.empty()) damaged();
  const std::string name = present(stored.front().getAsString()).str();
  for (size_t form = 0; form < type.forms.size(); ++form) {
    const std::vector<Type>& parts = type.forms[form].parts;
    if (form_name(type, form) != name || parts.size() + 1 != stored.size()) continue;
    Value value{static_cast<int64_t>(form), 0, {}, {}};
    for (size_t i = 0; i < parts.size(); ++i) value.parts.push_back(load_value(parts[i], stored[i + 1]));
    return value;
  }
  throw Error(
      concat("the stored test builds a ", type.spelling, " as ", name, ", which is no longer possible"));
}

Value load_value(const Type& type, const json::Value& stored) {
  switch (type.kind) {
    case TypeKind::Floating: return {0, present(stored.getAsNumber()), {}, {}};
    case TypeKind::String: return {0, 0, load_bytes(stored), {}};
    case TypeKind::Built: return load_built_value(type, present(stored.getAsArray()));
    case TypeKind::Object: return {load_index(stored, kMaxObjects), 0, {}, {}};
    default: return {present(stored.getAsInteger()), 0, {}, {}};
  }
}

uint32_t find_operation(const ClassModel& model, const std::string& signature) {
  auto found = std::ranges::find(model.operations, signature, &Operation::signature);
  if (found == model.operations.end()) {
    // A fix often adds or removes a const.
    const std::string twin =
        signature.ends_with(" const") ? signature.substr(0, signature.rfind(' ')) : signature + " const";
    found = std::ranges::find(model.operations, twin, &Operation::signature);
  }
  if (found == model.operations.end()) {
    throw Error(concat("the stored test calls ", signature, ", which ", model.name, " no longer offers"));
  }
  return static_cast<uint32_t>(found - model.operations.begin());
}

Call load_call(const ClassModel& model, const json::Array& line) {
  Call call{
      find_operation(model, present(line[2].getAsString()).str()), load_index(line[3], kMaxObjects), {}};
  const Operation& operation = model.operations[call.operation];
  const json::Array arguments = present(line[4].getAsArray());
  if (arguments.size() < operation.required || arguments.size() > operation.parameters.size()) {
    throw Error(
        concat("the stored test gives ", operation.signature, " ", counted(arguments.size(), "argument")));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    call.arguments.push_back(load_value(operation.parameters[i].type, arguments[i]));
  }
  return call;
}

void load_line(const ClassModel& model, std::string_view text, Scenario& scenario) {
  constexpr ptrdiff_t kMaxArrays = 4096;  // The JSON parser recurses.
  if (std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; }) > kMaxArrays) damaged();
  llvm::Expected<json::Value> parsed = json::parse(text);
  if (!parsed) throw Error("the stored test is damaged: " + llvm::toString(parsed.takeError()));
  const json::Array line = present(parsed->getAsArray());
  if (line.size() != 5) damaged();

  const llvm::StringRef part = present(line[0].getAsString());
  Call call = load_call(model, line);
  const OperationKind kind = model.operations[call.operation].kind;
  if ((part == "object") != (kind == OperationKind::Constructor) || kind == OperationKind::Destructor)
    damaged();
  if (part == "thread") {
    const uint32_t thread = load_index(line[1], kMaxThreads);
    if (thread >= scenario.threads.size()) scenario.threads.resize(thread + 1);
    scenario.threads[thread].push_back(std::move(call));
    return;
  }
  if (part != "object" && part != "prefix" && part != "suffix") damaged();
  (part == "object"   ? scenario.objects
   : part == "prefix" ? scenario.prefix
                      : scenario.suffix)
      .push_back(std::move(call));
}

}  // namespace

std::string store_scenario(const ClassModel& model, const Scenario& scenario) {
  std::string text;
  llvm::raw_string_ostream out(text);
  store_calls(model, "object", 0, scenario.objects, out);
  store_calls(model, "prefix", 0, scenario.prefix, out);
  for (size_t i = 0; i < scenario.threads.size(); ++i)
    store_calls(model, "thread", i, scenario.threads[i], out);
  store_calls(model, "suffix", 0, scenario.suffix, out);
  return text;
}

Scenario load_scenario(const ClassModel& model, std::string_view stored) {
  Scenario scenario;
  for (const std::string_view line : lines_of(stored)) {
    if (!trim(line).empty()) load_line(model, line, scenario);
  }
  if (scenario.objects.size() > kMaxObjects || !is_complete(model, scenario)) damaged();
  return scenario;
}

}  // namespace heddle
