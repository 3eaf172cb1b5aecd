#include "classes/batches.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "scenario/encoding.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostSplits = 16;

// For each element: the arguments of a call that takes it alone.
using Elements = std::vector<std::vector<Value>>;

// `values[at]` is a buffer, and the next one its length.
Elements counted_elements(const std::vector<Value>& values, size_t at, const Type& length) {
  Elements elements(length.forms[values[at + 1].number].length, values);
  for (size_t i = 0; i < elements.size(); ++i) {
    std::vector<Value>& parts = elements[i][at].parts;
    if (!parts.empty()) std::swap(parts.front(), parts[i]);
    elements[i][at + 1].number = std::ranges::find(length.forms, 1U, &Form::length) - length.forms.begin();
  }
  return elements;
}

// Nothing if the call cannot be given a single element.
std::optional<Elements> elements_of(const Operation& operation, const Step& call, size_t at) {
  const auto is_length = [&](size_t index) {
    return index < call.arguments.size() && operation.parameters[index].type.purpose == Purpose::Length;
  };
  const Type& type = operation.parameters[at].type;
  if (type.purpose == Purpose::Buffer) {
    if (!is_length(at + 1) || is_length(at + 2)) return std::nullopt;
    return counted_elements(call.arguments, at, operation.parameters[at + 1].type);
  }
  const Value& range = call.arguments[at];
  const std::vector<Type>& parts = type.forms[range.number].parts;
  Elements elements;
  if (parts.size() == 2 && parts.back().purpose == Purpose::Length) {
    for (std::vector<Value>& span : counted_elements(range.parts, 0, parts.back()))
      elements.emplace_back(call.arguments)[at].parts = std::move(span);
    return elements;
  }
  const auto single = std::ranges::find(type.forms, 1, [](const Form& form) { return form.parts.size(); });
  if (single == type.forms.end()) return std::nullopt;
  for (const Value& element : range.parts)
    elements.emplace_back(call.arguments)[at] = {single - type.forms.begin(), 0, {}, {element}};
  return elements;
}

// The parameter that is the range. What returns nothing or only a bool cannot say how far it got, and so is
// one step; so are bytes of which no count is returned, and a key beside a value.
std::optional<size_t> range_of(const Operation& operation) {
  if (operation.is_const || operation.result == ResultKind::Void || operation.result == ResultKind::Bool)
    return std::nullopt;
  std::vector<size_t> ranges;
  for (size_t i = 0; i < operation.parameters.size(); ++i) {
    const Type& type = operation.parameters[i].type;
    const bool is_counted = type.purpose == Purpose::Buffer && i + 1 < operation.parameters.size() &&
                            operation.parameters[i + 1].type.purpose == Purpose::Length;
    if (type.purpose == Purpose::Range || is_counted) ranges.push_back(i);
  }
  if (ranges.size() != 1) return std::nullopt;
  const bool is_bytes = operation.parameters[ranges.front()].type.spelling == "char *";
  return is_bytes && operation.result != ResultKind::Number ? std::nullopt : std::optional(ranges.front());
}

std::optional<Batch> batch_of(const ClassModel& model, const Scenario& scenario, size_t thread,
                              size_t place) {
  const Step& call = scenario.threads[thread][place];
  const Operation& operation = model.operations[call.operation];
  const std::optional<size_t> range = range_of(operation);
  if (!range || *range >= call.arguments.size()) return std::nullopt;
  const std::optional<Elements> elements = elements_of(operation, call, *range);
  if (elements && elements->size() < 2) return std::nullopt;
  const Parameter& parameter = operation.parameters[*range];
  const bool shows_more = std::ranges::any_of(operation.parameters, [&](const Parameter& other) {
    return &other != &parameter && !other.show.empty();
  });
  Batch batch;
  if (!elements || shows_more || operation.makes != kNoResource || operation.handle() != kNoResource)
    return batch;
  if (!parameter.show.empty()) batch.output = parameter.name.empty() ? "out" : parameter.name;
  Scenario single = scenario;
  for (const std::vector<Value>& arguments : *elements) {
    single.threads[thread][place].arguments = arguments;
    batch.elements.push_back(encode(model, single).threads[thread][place]);
  }
  return batch;
}

// What the result of each element's call must start with; nothing if it is not compared.
using Cut = std::vector<std::optional<std::string>>;

// A batch says how many elements it moved, or else gives the result of the last that it came to.
std::vector<Cut> cuts_of(const Batch& batch, const CallResult& result) {
  llvm::SmallVector<llvm::StringRef> texts = {result.text};
  const std::string separator = concat(", ", batch.output, " = ");
  if (!batch.output.empty()) llvm::StringRef(texts.pop_back_val()).split(texts, separator);
  std::vector<Cut> cuts;
  if (size_t count = 0;
      llvm::to_integer(texts.front(), count, 10) && count > 0 && count <= batch.elements.size()) {
    Cut& cut = cuts.emplace_back();
    for (size_t i = 1; i <= count; ++i)
      cut.emplace_back(i < texts.size() ? concat("1", separator, texts[i].str()) : "1");
  }
  for (size_t count = batch.elements.size(); count > 0; --count)
    cuts.emplace_back(count).back() = texts.front().str();
  return cuts;
}

Split split_by(const TestRules& rules, const Outcome& outcome, const std::map<uint32_t, Cut>& cuts) {
  Split split = {"", rules, outcome};
  split.rules.batches.clear();
  // From the back, so that the indices in front stay as they are.
  for (const auto& [call, cut] : llvm::reverse(cuts)) {
    const auto replace = [&](auto& items, size_t at) {
      const auto place = items.begin() + static_cast<ptrdiff_t>(at);
      return items.insert(place, cut.size() - 1, std::decay_t<decltype(*place)>(*place));
    };
    const Layout layout = layout_of(split.rules.scenario);
    const auto thread = std::ranges::find_if(
        layout, [&](const Sequence& calls) { return std::ranges::count(calls, call) > 0; });
    const Batch& batch = rules.batches.at(call);
    std::ranges::copy_n(
        batch.elements.begin(), std::ssize(cut),
        replace(split.rules.scenario.threads[thread - layout.begin()], call - thread->front()));
    auto rule = replace(split.rules.calls, call);
    auto result = replace(split.outcome.calls, call);
    split.name += concat(' ', call, ':');
    for (const std::optional<std::string>& text : cut) {
      rule->approximate |= !text;
      rule++->may_show_more = true;
      result++->text = text.value_or("");
      split.name += text ? '=' : '_';
    }
  }
  return split;
}

// Hangs and crashes still count.
Split without_results(const TestRules& rules, const Outcome& outcome) {
  Split split = {"", rules, outcome};
  split.rules.batches.clear();
  for (CallRule& rule : split.rules.calls) rule.approximate |= !rule.is_invariant;
  return split;
}

}  // namespace

std::map<uint32_t, Batch> batches_in(const ClassModel& model, const Scenario& scenario) {
  std::map<uint32_t, Batch> batches;
  for (size_t thread = 0; thread < scenario.threads.size(); ++thread) {
    for (size_t place = 0; place < scenario.threads[thread].size(); ++place) {
      if (std::optional<Batch> batch = batch_of(model, scenario, thread, place))
        batches[static_cast<uint32_t>(scenario.first_call_of(thread) + place)] = std::move(*batch);
    }
  }
  return batches;
}

Splits splits_of(const TestRules& rules, const Outcome& outcome, const Sequence& calls) {
  std::map<uint32_t, std::vector<Cut>> choices;
  size_t total = 1;
  for (const uint32_t call : calls) {
    const Batch& batch = rules.batches.at(call);
    const CallResult& result = outcome.calls[call];
    // One that is stuck or has thrown does not say how far it got, and the calls of its callback are in no
    // order.
    const bool tells =
        result.status == CallStatus::Returned && result.text.find("called ") == std::string::npos;
    if (batch.elements.empty() || rules.reference || !rules.waits.empty() || !tells)
      return {{without_results(rules, outcome)}};
    choices[call] = cuts_of(batch, result);
    total = std::min(total * choices[call].size(), kMostSplits + 1);
  }
  Splits splits = {{}, total <= kMostSplits};
  // Of too many, only the two likeliest are tried: for all calls the first cut, or for all the second.
  for (size_t number = 0; number < (splits.complete ? total : 2); ++number) {
    std::map<uint32_t, Cut> cuts;
    size_t rest = number;
    for (const auto& [call, of_call] : choices) {
      cuts[call] = of_call[rest % of_call.size()];
      if (splits.complete) rest /= of_call.size();
    }
    splits.ways.push_back(split_by(rules, outcome, cuts));
  }
  return splits;
}

}  // namespace heddle
