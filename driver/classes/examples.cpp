#include "classes/examples.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "classes/lift/lift.h"
#include "scenario/edit.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kMostExampleEvents = 5'000'000;
constexpr size_t kMostExampleObjects = 200;
constexpr size_t kMostExampleCalls = 300;  // Of one object.

Response record(Explorer& explorer) {
  Request request = replay_of({explorer.plan(0), {}, {}}, {});
  request.plan.trace = request.plan.record_calls = true;
  request.plan.event_limit = request.plan.trace_limit = kMostExampleEvents;
  // The calls before the first thread starts are recorded only for a worker's first request.
  Response response = explorer.spare_worker().run(request);
  if (Trace& trace = response.trace; trace.dropped > 0) {
    trace.events.resize(trace.gap_at);
    std::erase_if(trace.calls, [&](const RecordedCall& call) { return call.event >= trace.gap_at; });
  }
  return response;
}

bool ends_object(const Operation& operation) {
  return operation.protocol.phase == Phase::TearDown || operation.protocol.may_free_object;
}

// A step goes with the first object that it uses, or else with the newest.
std::vector<Scenario> by_object(const ClassModel& model, const std::vector<Step>& steps) {
  std::vector<Scenario> objects(model.constructors().empty() ? 1 : 0);
  std::map<StepId, size_t> owners;
  std::map<StepId, const Step*> unused_structs;
  for (const Step& step : steps) {
    const Operation& operation = model.operations[step.operation];
    if (operation.kind == OperationKind::Constructor && !operation.constructs_object()) {
      unused_structs[step.id] = &step;
      continue;
    }
    if (operation.constructs_object()) objects.emplace_back();
    if (objects.empty()) continue;
    std::optional<size_t> owner;
    std::vector<Step> needed;
    for_each_reference(model, step, [&](const Reference& used) {
      if (const auto unused = unused_structs.extract(used.maker)) needed.push_back(*unused.mapped());
      if (!owner && owners.contains(used.maker)) owner = owners.at(used.maker);
    });
    needed.push_back(step);
    const size_t index =
        operation.constructs_object() ? objects.size() - 1 : owner.value_or(objects.size() - 1);
    for (Step& one : needed) {
      owners[one.id] = index;
      if (objects[index].prefix.size() < kMostExampleCalls) objects[index].prefix.push_back(std::move(one));
    }
    // A module is set up anew for the next test.
    if (ends_object(operation) && model.constructors().empty()) objects.emplace_back();
  }
  return objects;
}

void add_example(const ClassModel& model, Scenario object, Examples& examples) {
  const auto end = llvm::find_if(
      object.prefix, [&](const Step& step) { return ends_object(model.operations[step.operation]); });
  object.prefix.erase(end, object.prefix.end());
  object = renumbered(model, std::move(object));
  repair(model, object);
  if (object.prefix.empty() || examples.prefixes.size() == kMostExampleObjects ||
      llvm::is_contained(examples.prefixes, object))
    return;
  Step first = object.prefix.front();
  first.id = kNoStep;
  if (model.operations[first.operation].constructs_object() &&
      !llvm::is_contained(examples.constructors, first))
    examples.constructors.push_back(std::move(first));
  examples.prefixes.push_back(std::move(object));
}

}  // namespace

Examples learn_examples(const ClassUnderTest& subject) {
  const ClassModel& model = subject.model();
  Examples examples;
  for (const std::string& program : subject.recipe().options.learn_from) {
    const Budget::Building building(subject.explorer().budget());
    Explorer explorer({find_executable(program)}, subject.options(), subject.explorer().budget());
    const Response traced = record(explorer);
    const std::vector<Step> steps =
        traced.outcomes.empty() ? std::vector<Step>() : lift_in_order(subject, traced, explorer.sites());
    for (Scenario& object : by_object(model, steps)) add_example(model, std::move(object), examples);

    std::string note =
        concat(display_path(program), " made ", counted(steps.size(), "call"), " on ", model.name,
               steps.empty() ? "; only one built with -g shows them." : " to learn from.");
    if (!traced.outcomes.empty() && traced.outcomes.front().ending != Ending::Completed)
      note += concat(" It ended early: ", traced.outcomes.front().message, '.');
    examples.notes.push_back(std::move(note));
  }
  return examples;
}

}  // namespace heddle
