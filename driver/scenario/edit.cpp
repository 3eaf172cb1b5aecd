#include "scenario/edit.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace heddle {
namespace {

// Goes through the steps in an order in which they could run.
class Repair {
 public:
  Repair(const ClassModel& model, Scenario& scenario)
      : model_(model), scenario_(scenario), states_(scenario.next_id()) {}

  void run() {
    for (Step& step : scenario_.prefix) decide(step, kMainThread);
    decide_threads();
    for (Step& step : scenario_.suffix) decide(step, kMainThread);
    for_each_part(scenario_, [&](std::vector<Step>& part) {
      std::erase_if(part, [&](const Step& step) { return !states_[step.id].is_kept; });
    });
    std::erase_if(scenario_.threads, [](const std::vector<Step>& thread) { return thread.empty(); });
  }

 private:
  static constexpr size_t kMainThread = SIZE_MAX;

  struct State {
    size_t thread = kMainThread;
    bool is_pending = false;  // In a thread, and not yet decided.
    bool is_kept = false;
    ResourceId makes = kNoResource;
  };

  State state_of(StepId id) const { return id < states_.size() ? states_[id] : State(); }

  void decide(Step& step, size_t thread) {
    bool has_all = true;
    for_each_reference(model_, step, [&](const Reference& used) {
      has_all &= state_of(used.maker).is_kept && state_of(used.maker).makes == used.resource;
    });
    std::erase_if(step.after, [&](StepId id) {
      const State other = state_of(id);
      return !other.is_kept || thread == kMainThread || other.thread == kMainThread || other.thread == thread;
    });
    states_[step.id] = {thread, false, has_all, model_.operations[step.operation].makes};
  }

  bool must_wait(const Step& step, size_t thread) const {
    const auto is_pending = [&](StepId id) {
      return state_of(id).is_pending && state_of(id).thread != thread;
    };
    bool waits = std::ranges::any_of(step.after, is_pending);
    for_each_reference(model_, step, [&](const Reference& used) { waits |= is_pending(used.maker); });
    return waits;
  }

  void decide_threads() {
    std::vector<std::vector<Step>>& threads = scenario_.threads;
    size_t left = 0;
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      for (const Step& step : threads[thread]) states_[step.id] = {.thread = thread, .is_pending = true};
      left += threads[thread].size();
    }
    std::vector<size_t> done(threads.size());
    // If all wait for each other, the first goes without.
    for (bool is_stuck = false; left > 0;) {
      const size_t before = left;
      for (size_t thread = 0; thread < threads.size(); ++thread) {
        for (size_t& next = done[thread]; next < threads[thread].size(); ++next, --left) {
          if (!std::exchange(is_stuck, false) && must_wait(threads[thread][next], thread)) break;
          decide(threads[thread][next], thread);
        }
      }
      is_stuck = left == before;
    }
  }

  const ClassModel& model_;
  Scenario& scenario_;
  std::vector<State> states_;  // By id.
};

void place(Scenario& scenario, Position position, Step step) {
  if (position.thread == scenario.threads.size()) scenario.threads.emplace_back();
  std::vector<Step>& part = position.thread == Position::kPrefix   ? scenario.prefix
                            : position.thread == Position::kSuffix ? scenario.suffix
                                                                   : scenario.threads.at(position.thread);
  part.insert(part.begin() + static_cast<ptrdiff_t>(std::min(position.index, part.size())), std::move(step));
}

}  // namespace

void repair(const ClassModel& model, Scenario& scenario) { Repair(model, scenario).run(); }

StepId insert_step(const ClassModel& model, Scenario& scenario, Position position, Step step) {
  const StepId id = step.id = scenario.next_id();
  place(scenario, position, std::move(step));
  repair(model, scenario);
  return scenario.next_id() > id ? id : kNoStep;
}

void remove_steps(const ClassModel& model, Scenario& scenario,
                  const std::function<bool(const Step&)>& is_removed) {
  for_each_part(scenario, [&](std::vector<Step>& part) { std::erase_if(part, is_removed); });
  repair(model, scenario);
}

void move_step(const ClassModel& model, Scenario& scenario, StepId id, Position position) {
  std::optional<Step> moved;
  for_each_part(scenario, [&](std::vector<Step>& part) {
    const auto found = std::ranges::find(part, id, &Step::id);
    if (found == part.end()) return;
    moved = std::move(*found);
    part.erase(found);
  });
  if (moved) place(scenario, position, std::move(*moved));
  repair(model, scenario);
}

void drop_unused_objects(const ClassModel& model, Scenario& scenario) {
  std::vector<bool> is_used(scenario.next_id());
  size_t objects = 0;
  for_each_step(scenario, [&](const Step& step) {
    objects += model.operations[step.operation].constructs_object() ? 1 : 0;
    for_each_reference(model, step, [&](const Reference& used) { is_used[used.maker] = true; });
  });
  for (size_t index = scenario.prefix.size(); index-- > 0;) {
    const Step& step = scenario.prefix[index];
    const Operation& operation = model.operations[step.operation];
    if (operation.kind != OperationKind::Constructor || is_used[step.id]) continue;
    if (operation.makes == kObject && objects == 1) continue;
    objects -= operation.makes == kObject ? 1 : 0;
    scenario.prefix.erase(scenario.prefix.begin() + static_cast<ptrdiff_t>(index));
  }
}

Scenario renumbered(const ClassModel& model, Scenario scenario) {
  std::vector<StepId> ids(scenario.next_id());
  StepId next = kNoStep;
  for_each_step(scenario, [&](const Step& step) { ids[step.id] = ++next; });
  for_each_step(scenario, [&](Step& step) {
    step.id = ids[step.id];
    for (StepId& id : step.after) id = ids[id];
    rebind(model, step, [&](const Reference& used) { return ids[used.maker]; });
  });
  return scenario;
}

}  // namespace heddle
