#include "scenario/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

namespace heddle {
namespace {

constexpr size_t kMaxConstants = 64;
constexpr double kConstantChance = 0.2;
constexpr double kDefaultArgumentChance = 0.3;
constexpr double kEndlessWaitChance = 0.5;
constexpr int64_t kMaxAmount = 256;  // More would make a call slow, or allocate hugely.
// Beyond this a run-time value is an address or a hash, and sums of such values overflow.
constexpr int64_t kMaxConstant = int64_t{1} << 28;

// Plainest first; a repeat makes a value likelier. Capacities are powers of two, which some classes need and
// do not check.
std::span<const int64_t> usual_integers(Purpose purpose) {
  static constexpr int64_t kPayloads[] = {1, 2, 3, 0, 10, -1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5};
  static constexpr int64_t kKeys[] = {1, 2, 0, 3, 1, 1, 1, 1, 2, 2};
  static constexpr int64_t kAmounts[] = {1, 0, 2, 3, 4, 8, 0, 0, 1, 1, 1, 2};
  static constexpr int64_t kCapacities[] = {1, 2, 4, 8, 16, 1, 1, 2, 2, 2, 4};
  static constexpr int64_t kFlags[] = {0, 1, 2, 4, 0, 0, 0, 0};
  static constexpr int64_t kTimes[] = {1, 0, 10, 1};
  static constexpr int64_t kTimers[] = {500, 0};
  switch (purpose) {
    case Purpose::Key: return kKeys;
    case Purpose::Amount: return kAmounts;
    case Purpose::Capacity: return kCapacities;
    case Purpose::Flags: return kFlags;
    case Purpose::Time: return kTimes;
    case Purpose::Timer: return kTimers;
    default: return kPayloads;
  }
}

std::span<const std::string_view> usual_strings(Purpose purpose) {
  // The long one is on the heap in every std::string.
  static constexpr std::string_view kPayloads[] = {"a", "b", "",  "ab", "a longer text,\nin two lines",
                                                   "a", "b", "c", "abc"};
  static constexpr std::string_view kKeys[] = {"a", "b", "c", "a", "a", "a", "b"};
  static constexpr std::string_view kPaths[] = {"heddle-a.invalid", "heddle-b.invalid"};
  switch (purpose) {
    case Purpose::Key: return kKeys;
    case Purpose::Path: return kPaths;
    default: return kPayloads;
  }
}

// Exact in binary, so that a sum does not depend on its order.
constexpr std::array kUsualReals = {1.0, 2.0, 0.0, 3.0, 0.5, 10.0, -1.0, 4.0};
constexpr std::string_view kUsualCharacters = "abc \nab";

bool suits(const Type& type, int64_t value) {
  if (value < 0 && (!type.is_signed || type.purpose != Purpose::Payload)) return false;
  if (type.bits < 32 && std::abs(value) >= int64_t{1} << (type.bits - (type.is_signed ? 1 : 0))) return false;
  switch (type.purpose) {
    case Purpose::Amount: return value <= kMaxAmount;
    case Purpose::Capacity: return value > 0 && value <= kMaxAmount && (value & (value - 1)) == 0;
    case Purpose::Flags:
    case Purpose::Timer:
    case Purpose::Time: return false;
    default: return true;
  }
}

Value number_value(int64_t number) { return {.number = number}; }
Value real_value(double real) { return {.real = real}; }
Value text_value(std::string_view text) { return {.text = std::string(text)}; }

// The steps that a value of a resource may refer to.
using Makers = std::function<std::vector<StepId>(ResourceId)>;

std::vector<StepId> no_step(ResourceId /*resource*/) { return {kNoStep}; }

template <class Item>
void add_once(std::vector<Item>& items, Item item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

// Up to `limit` ways to take one value from each list, those nearest the fronts first.
std::vector<std::vector<Value>> combinations(const std::vector<std::vector<Value>>& lists, size_t limit) {
  if (std::ranges::any_of(lists, &std::vector<Value>::empty)) return {};
  std::vector<std::vector<size_t>> queue = {std::vector<size_t>(lists.size())};
  std::vector<std::vector<Value>> found;
  for (size_t next = 0; next < queue.size() && found.size() < limit; ++next) {
    std::vector<Value>& values = found.emplace_back();
    for (size_t i = 0; i < lists.size(); ++i) values.push_back(lists[i][queue[next][i]]);
    for (size_t i = 0; i < lists.size(); ++i) {
      std::vector<size_t> further = queue[next];
      if (++further[i] < lists[i].size()) add_once(queue, std::move(further));
    }
  }
  return found;
}

std::vector<Value> plain_values(const Type& type, const Makers& makers, size_t limit);

// The forms take turns. A null comes after the first of the others.
std::vector<Value> plain_built_values(const Type& type, const Makers& makers, size_t limit) {
  std::multimap<size_t, Value> ranked;
  for (size_t form = 0; form < type.forms.size(); ++form) {
    if (type.forms[form].weight == 0) continue;
    std::vector<std::vector<Value>> lists;
    for (const Type& part : type.forms[form].parts) lists.push_back(plain_values(part, makers, limit));
    size_t rank = type.forms[form].is_null ? 1 : 0;
    for (std::vector<Value>& parts : combinations(lists, limit)) {
      ranked.emplace(rank, Value{static_cast<int64_t>(form), 0, {}, std::move(parts)});
      rank += 2;
    }
  }
  std::vector<Value> values;
  for (auto& [rank, value] : ranked) values.push_back(std::move(value));
  return values;
}

std::vector<Value> plain_values(const Type& type, const Makers& makers, size_t limit) {
  std::vector<Value> values;
  switch (type.kind) {
    case TypeKind::Bool: values = {number_value(1), number_value(0)}; break;
    case TypeKind::Integer:
      for (const int64_t number : usual_integers(type.purpose)) {
        if (number >= 0 || type.is_signed) add_once(values, number_value(number));
      }
      break;
    case TypeKind::Character:
      for (const char character : kUsualCharacters) add_once(values, number_value(character));
      break;
    case TypeKind::Floating:
      for (const double real : kUsualReals) values.push_back(real_value(real));
      break;
    case TypeKind::String:
      for (const std::string_view text : usual_strings(type.purpose)) add_once(values, text_value(text));
      break;
    case TypeKind::Built: values = plain_built_values(type, makers, limit); break;
    case TypeKind::Resource:
      for (const StepId id : makers(type.resource)) values.insert(values.begin(), number_value(id));
      break;
    case TypeKind::Steps: values = {Value()}; break;
  }
  if (values.size() > limit) values.resize(limit);
  return values;
}

// The usual values that come before this one; all of them, if it is not usual.
std::vector<Value> simpler_scalars(const Type& type, const Value& value) {
  constexpr size_t kTried = 5;
  std::vector<Value> values = plain_values(type, no_step, kTried);
  values.erase(std::ranges::find(values, value), values.end());
  return values;
}

std::vector<Value> simpler_built_values(const Type& type, const Value& value) {
  std::vector<Value> values;
  if (type.forms[value.number].role == Form::Role::Array && value.parts.size() > 1) {
    for (const Value& element : value.parts) values.push_back({.parts = {element}});
  }
  for (int64_t form = 0; form < value.number; ++form) {
    const auto is_resource = [](const Type& part) { return part.kind == TypeKind::Resource; };
    if (type.forms[form].weight == 0 || std::ranges::any_of(type.forms[form].parts, is_resource)) continue;
    Value& simpler = values.emplace_back(number_value(form));
    for (const Type& part : type.forms[form].parts) simpler.parts.push_back(plain_value(part));
  }
  for (size_t i = 0; i < value.parts.size(); ++i) {
    for (Value& part : simpler_values(type.forms[value.number].parts[i], value.parts[i])) {
      values.emplace_back(value).parts[i] = std::move(part);
    }
  }
  return values;
}

bool interchangeable(const Type& one, const Type& other) {
  if (one.kind != other.kind || one.kind >= TypeKind::Resource || one.has_form(Form::Role::Shared))
    return false;
  if (one.kind == TypeKind::String) return (one.purpose == Purpose::Path) == (other.purpose == Purpose::Path);
  return one.spelling == other.spelling &&
         std::ranges::equal(one.forms, other.forms, {}, &Form::code, &Form::code);
}

}  // namespace

ValuePool::ValuePool(const ClassModel& model) : model_(&model), constants_(model.constants) {}

std::optional<Step> ValuePool::random_step(uint32_t operation, const Supply& supply, Random& random,
                                           StepId receiver) const {
  const Operation& callee = model_->operations[operation];
  Step step{operation, receiver};
  if (callee.receiver != kNoResource && receiver == kNoStep) {
    const std::vector<StepId> receivers = supply.usable(callee.receiver);
    if (receivers.empty()) return std::nullopt;
    step.receiver = receivers.size() == 1 ? receivers.front() : random.pick(receivers);
  }
  size_t count = callee.parameters.size();
  if (callee.required < count && random.chance(kDefaultArgumentChance)) {
    count = callee.required + random.below(count - callee.required);
  }
  for (size_t i = 0; i < count; ++i) {
    std::optional<Value> value = random_value(callee.parameters[i].type, supply, step.receiver, random);
    if (!value) return i < callee.required ? std::nullopt : std::optional(step);
    if (endless_waits_.contains({operation, i}) && random.chance(kEndlessWaitChance)) value->number = -1;
    step.arguments.push_back(std::move(*value));
  }
  return step;
}

int64_t ValuePool::random_integer(const Type& type, Random& random) const {
  if (!constants_.integers.empty() && random.chance(kConstantChance)) {
    // A limit matters from both sides.
    static constexpr std::array kOffsets = {0, 0, 0, 1, -1};
    const int64_t constant = random.pick(constants_.integers);
    const int64_t value = constant + random.pick(kOffsets);
    if (suits(type, value)) return value;
  }
  const int64_t value = random.pick(usual_integers(type.purpose));
  return type.is_signed ? value : std::abs(value);
}

std::string ValuePool::random_string(const Type& type, Random& random) const {
  if (type.purpose != Purpose::Path && !constants_.strings.empty() && random.chance(1.5 * kConstantChance)) {
    return random.pick(constants_.strings);
  }
  return std::string(random.pick(usual_strings(type.purpose)));
}

std::optional<Value> ValuePool::random_value(const Type& type, const Supply& supply, StepId receiver,
                                             Random& random) const {
  switch (type.kind) {
    case TypeKind::Bool: return number_value(static_cast<int64_t>(random.below(2)));
    case TypeKind::Integer: return number_value(random_integer(type, random));
    case TypeKind::Character: {
      const bool mined = !constants_.characters.empty() && random.chance(kConstantChance);
      return number_value(mined ? random.pick(constants_.characters) : random.pick(kUsualCharacters));
    }
    case TypeKind::Floating: {
      const bool mined = !constants_.reals.empty() && random.chance(kConstantChance / 2);
      return real_value(mined ? random.pick(constants_.reals) : random.pick(kUsualReals));
    }
    case TypeKind::String: return text_value(random_string(type, random));
    case TypeKind::Resource: {
      const std::vector<StepId> makers = supply.usable(type.resource, receiver);
      return makers.empty() ? std::nullopt : std::optional(number_value(random.pick(makers)));
    }
    case TypeKind::Steps: return Value();
    case TypeKind::Built: break;
  }
  uint64_t total = 0;
  for (const Form& form : type.forms) total += form.weight;
  Value value;
  for (uint64_t draw = random.below(total); draw >= type.forms[value.number].weight; ++value.number) {
    draw -= type.forms[value.number].weight;
  }
  for (const Type& part : type.forms[value.number].parts) {
    std::optional<Value> drawn = random_value(part, supply, receiver, random);
    if (!drawn) return std::nullopt;
    value.parts.push_back(std::move(*drawn));
  }
  return value;
}

bool ValuePool::collide(Step& step, const Step& other, Random& random) const {
  std::vector<std::pair<size_t, size_t>> pairs;
  std::vector<std::pair<size_t, size_t>> keys;
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    const Type& type = model_->operations[step.operation].parameters[i].type;
    for (size_t j = 0; j < other.arguments.size(); ++j) {
      const Type& given = model_->operations[other.operation].parameters[j].type;
      if (!interchangeable(type, given)) continue;
      if (type.kind == TypeKind::Integer && !suits(type, other.arguments[j].number)) continue;
      (type.purpose == Purpose::Key && given.purpose == Purpose::Key ? keys : pairs).emplace_back(i, j);
    }
  }
  if (keys.empty() && pairs.empty()) return false;
  const auto [to, from] = random.pick(keys.empty() ? pairs : keys);
  step.arguments[to] = other.arguments[from];
  return true;
}

void ValuePool::add_integer(int64_t value) {
  const bool usual = value >= -1 && value <= 3;
  if (usual || value <= -kMaxConstant || value >= kMaxConstant) return;
  if (constants_.integers.size() < kMaxConstants) add_once(constants_.integers, value);
}

void ValuePool::add_string(std::string value) {
  constexpr size_t kMaxLength = 64;
  const bool path = value.starts_with('/') || value.find("..") != std::string::npos;
  const bool plain = std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
  if (path || !plain || value.size() > kMaxLength || constants_.strings.size() >= kMaxConstants) return;
  add_once(constants_.strings, std::move(value));
}

void ValuePool::add_result(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size()) add_integer(number);
  const bool quoted =
      text.size() > 2 && text.front() == '"' && text.find_first_of("\"\\", 1) == text.size() - 1;
  if (quoted && text.find(' ') == std::string_view::npos)
    add_string(std::string(text.substr(1, text.size() - 2)));
}

std::vector<Step> plain_steps(const ClassModel& model, uint32_t operation, const Supply& supply,
                              StepId receiver, size_t limit) {
  const Operation& callee = model.operations[operation];
  const Makers makers = [&](ResourceId resource) { return supply.usable(resource, receiver); };
  std::vector<Step> steps;
  const auto add = [&](size_t count, size_t most) {
    std::vector<std::vector<Value>> lists;
    for (size_t i = 0; i < count; ++i) lists.push_back(plain_values(callee.parameters[i].type, makers, most));
    for (std::vector<Value>& values : combinations(lists, most))
      steps.push_back({operation, receiver, std::move(values)});
  };
  if (callee.required == callee.parameters.size()) {
    add(callee.required, limit);
  } else {
    add(callee.required, (limit + 1) / 2);
    if (steps.size() < limit) add(callee.parameters.size(), limit - steps.size());
  }
  return steps;
}

std::vector<Value> plain_values(const Type& type, size_t limit) { return plain_values(type, no_step, limit); }

Value plain_value(const Type& type) { return plain_values(type, 1).front(); }

bool takes(const Operation& operation, ResourceId resource) {
  const auto is_it = [&](const Type& type) { return type.resource == resource; };
  return operation.receiver == resource ||
         std::ranges::any_of(operation.parameters,
                             [&](const Parameter& one) { return one.type.contains(is_it); });
}

std::optional<Step> step_on(const ClassModel& model, uint32_t operation, const Supply::Item& item) {
  const Operation& callee = model.operations[operation];
  Step step{operation};
  for (const Parameter& parameter : std::span(callee.parameters).first(callee.required)) {
    const std::vector<Form>& forms = parameter.type.forms;
    const auto shared = std::ranges::find(forms, Form::Role::Shared, &Form::role);
    const bool is_it = shared != forms.end() && shared->parts.front().resource == item.resource;
    step.arguments.push_back(is_it ? Value{.number = shared - forms.begin(), .parts = {Value()}}
                                   : plain_value(parameter.type));
  }
  bool has_all = true;
  bool uses_item = false;
  rebind(model, step, [&](const Reference& wanted) {
    const StepId maker = wanted.resource == item.resource ? item.id
                         : wanted.resource == kObject     ? item.owner
                                                          : kNoStep;
    has_all &= maker != kNoStep;
    uses_item |= maker == item.id;
    return maker;
  });
  return has_all && uses_item ? std::optional(step) : std::nullopt;
}

std::vector<Value> simpler_values(const Type& type, const Value& value) {
  if (type.kind == TypeKind::Built) return simpler_built_values(type, value);
  if (type.kind < TypeKind::Built) return simpler_scalars(type, value);
  std::vector<Value> values;
  for (ptrdiff_t dropped = 0; dropped < std::ssize(value.steps); ++dropped) {
    std::vector<Step>& steps = values.emplace_back(value).steps;
    steps.erase(steps.begin() + dropped);
  }
  return values;
}

std::vector<Step> simpler_steps(const ClassModel& model, const Step& step) {
  const Operation& operation = model.operations[step.operation];
  std::vector<Step> steps;
  for (size_t count = operation.required; count < step.arguments.size(); ++count) {
    steps.emplace_back(step).arguments.resize(count);
  }
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    for (Value& value : simpler_values(operation.parameters[i].type, step.arguments[i])) {
      steps.emplace_back(step).arguments[i] = std::move(value);
    }
  }
  return steps;
}

}  // namespace heddle
