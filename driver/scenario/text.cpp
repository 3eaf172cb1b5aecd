#include "scenario/text.h"

#include "scenario/spelling.h"
#include "support/text.h"

namespace heddle {
namespace {

// `handles` has a name, or nothing, for each argument.
std::string describe_with(const ClassModel& model, const Call& call,
                          const std::vector<std::string>& handles) {
  const Operation& operation = model.operations[call.operation];
  std::vector<std::string> arguments;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const bool named = i < handles.size() && !handles[i].empty();
    arguments.push_back(named ? handles[i]
                              : value_display(operation.parameters[i].type, call.arguments[i], call.object));
  }
  std::string text = fill_holes(operation.display, arguments, object_name(call.object));
  // `Account a()` would declare a function.
  const bool declares = operation.kind == OperationKind::Constructor && operation.display.ends_with("$o($*)");
  if (declares && arguments.empty()) text.resize(text.size() - 2);
  return text;
}

}  // namespace

std::string object_name(uint32_t object) {
  constexpr uint32_t kLetters = 7;  // Handles are h1, h2...
  return object < kLetters ? std::string(1, static_cast<char>('a' + object)) : concat("object", object + 1);
}

std::string describe(const ClassModel& model, const Call& call) { return describe_with(model, call, {}); }

std::vector<std::string> describe_calls(const ClassModel& model, const Scenario& scenario) {
  const std::vector<Call> calls = all_calls(model, scenario);
  const auto sources = bind_handles(model, scenario);
  std::vector<std::string> names(calls.size());
  for (const std::vector<uint32_t>& of_call : sources) {
    for (const uint32_t source : of_call) {
      if (source != kUnbound) names[source] = "h";
    }
  }
  std::vector<std::string> texts;
  size_t named = 0;
  for (size_t i = 0; i < calls.size(); ++i) {
    std::vector<std::string> handles;
    for (const uint32_t source : sources[i]) handles.push_back(source == kUnbound ? "" : names[source]);
    if (!names[i].empty()) names[i] += std::to_string(++named);
    texts.push_back(concat(names[i], names[i].empty() ? "" : " = ", describe_with(model, calls[i], handles)));
  }
  return texts;
}

std::string describe(const ClassModel& model, const Scenario& scenario) {
  const std::vector<std::string> calls = describe_calls(model, scenario);
  std::vector<std::string> parts;
  size_t begin = 0;
  for (size_t thread = 0; thread <= scenario.threads.size(); ++thread) {
    const size_t end = scenario.first_call_of(thread);
    parts.push_back(join(
        {calls.begin() + static_cast<ptrdiff_t>(begin), calls.begin() + static_cast<ptrdiff_t>(end)}, "; "));
    begin = end;
  }
  return join(parts, " | ");
}

}  // namespace heddle
