#include "scenario/text.h"

#include "scenario/loops.h"
#include "scenario/spelling.h"
#include "scenario/teardown.h"
#include "scenario/values.h"
#include "support/text.h"

namespace heddle {
namespace {

using Names = std::map<StepId, std::string>;

std::string name_in(const Names& names, StepId id) { return names.contains(id) ? names.at(id) : ""; }

std::string describe_step(const ClassModel& model, const Step& step, const Names& names) {
  const Operation& operation = model.operations[step.operation];
  const bool constructs = operation.kind == OperationKind::Constructor;
  const std::string made = name_in(names, step.id);
  ValueContext context;
  context.receiver.object = constructs                          ? (made.empty() ? "unused" : made)
                            : operation.receiver == kNoResource ? model.accessor.display
                                                                : name_in(names, step.receiver);
  context.refer = [&](const Type& type, const Value& value) {
    if (type.kind == TypeKind::Resource) return name_in(names, static_cast<StepId>(value.number));
    std::vector<std::string> statements;
    for (const Step& nested : value.steps) statements.push_back(describe_step(model, nested, names) + ";");
    return join(statements, " ");
  };
  std::vector<std::string> arguments;
  for (size_t i = 0; i < step.arguments.size(); ++i)
    arguments.push_back(value_display(operation.parameters[i].type, step.arguments[i], context));
  std::string text = fill_holes(operation.display, arguments, context.receiver);
  // `Account a()` would declare a function.
  if (constructs && operation.display.ends_with("$o($*)") && arguments.empty()) text.resize(text.size() - 2);
  return constructs || made.empty() ? text : concat(made, " = ", text);
}

class Describer {
 public:
  Describer(const ClassModel& model, const Scenario& scenario)
      : model_(model), calls_(all_calls(model, scenario)), names_(names_in(model, calls_)) {
    for (const Step& step : calls_) {
      for (const StepId id : step.after) labels_.try_emplace(id, concat('s', labels_.size() + 1));
    }
  }

  std::vector<std::string> calls() const {
    std::vector<std::string> texts;
    texts.reserve(calls_.size());
    for (const Step& step : calls_) texts.push_back(describe_step(model_, step, names_));
    return texts;
  }

  std::vector<std::string> statements(size_t begin, size_t end) const {
    std::vector<std::string> texts;
    for (const Loop& loop : loops_in(model_, calls_, begin, end)) {
      std::vector<std::string> body;
      for (const Step& step : loop.body) body.push_back(statement(step));
      const std::string block = body.size() == 1 ? body.front() : concat("{ ", join(body, "; "), "; }");
      texts.push_back(loop.rounds == 1 ? block : concat(loop.header(), " ", block));
    }
    return texts;
  }

 private:
  std::string statement(const Step& step) const {
    std::vector<std::string> awaited;
    for (const StepId id : step.after) awaited.push_back(labels_.at(id));
    return concat(labels_.contains(step.id) ? labels_.at(step.id) + ": " : "",
                  awaited.empty() ? "" : concat("after(", join(awaited, ", "), ") "),
                  describe_step(model_, step, names_));
  }

  const ClassModel& model_;
  std::vector<Step> calls_;
  Names names_;
  Names labels_;
};

}  // namespace

std::string object_name(uint32_t object) {
  constexpr uint32_t kLetters = 7;  // Handles are h1, h2...
  return object < kLetters ? std::string(1, static_cast<char>('a' + object)) : concat("object", object + 1);
}

Names names_in(const ClassModel& model, const std::vector<Step>& calls) {
  Names names;
  for (const Step& step : calls)
    for_each_reference(model, step, [&](const Reference& used) { names[used.maker]; });
  uint32_t objects = 0;
  uint32_t handles = 0;
  for (const Step& step : calls) {
    const Operation& operation = model.operations[step.operation];
    if (operation.makes == kObject) {
      names[step.id] = object_name(objects++);
    } else if (names.contains(step.id) || operation.kind == OperationKind::Constructor) {
      names[step.id] = concat('h', ++handles);
    }
  }
  return names;
}

std::string describe(const ClassModel& model, const Step& step) {
  const Operation& operation = model.operations[step.operation];
  Step named = step;
  Names names;
  uint32_t objects = 0;
  uint32_t handles = 0;
  const auto name = [&](ResourceId resource) {
    const auto id = static_cast<StepId>(names.size() + 1);
    names[id] = resource == kObject ? object_name(objects++) : concat('h', ++handles);
    return id;
  };
  named.id = operation.kind == OperationKind::Constructor ? name(operation.makes) : kNoStep;
  rebind(model, named, [&](const Reference& used) { return name(used.resource); });
  return describe_step(model, named, names);
}

std::string describe_example(const ClassModel& model, uint32_t operation) {
  const std::vector<Step> plain = plain_steps(model, operation, {}, kNoStep, 2);
  if (!plain.empty()) return describe(model, plain.back());
  Step step{operation};
  for (const Parameter& parameter : model.operations[operation].parameters)
    step.arguments.push_back(plain_value(parameter.type));
  return describe(model, step);
}

std::vector<std::string> describe_calls(const ClassModel& model, const Scenario& scenario) {
  return Describer(model, scenario).calls();
}

std::vector<std::string> describe_prefix(const ClassModel& model, const Scenario& scenario) {
  return Describer(model, scenario).statements(0, scenario.prefix.size());
}

std::string describe(const ClassModel& model, const Scenario& scenario, Suffix suffix) {
  const Describer describer(model, scenario);
  std::vector<std::string> parts;
  size_t begin = 0;
  for (size_t thread = 0; thread <= scenario.threads.size(); ++thread) {
    const size_t end = scenario.first_call_of(thread);
    parts.push_back(join(describer.statements(begin, end), "; "));
    begin = end;
  }
  if (suffix == Suffix::Shown)
    parts.push_back("finally " + join(describer.statements(begin, begin + scenario.suffix.size()), "; "));
  return std::string(trim(join(parts, " | ")));
}

}  // namespace heddle
