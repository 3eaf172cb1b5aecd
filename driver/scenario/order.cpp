#include "scenario/order.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

struct Usage {
  const Step* step;
  Reference reference;
};

bool may_coexist(const ClassModel& model, const StepOrder& order, const Usage& strong, const Usage& other) {
  const bool comes_first = order.precedes(other.step->id, strong.step->id);
  const bool comes_later = order.precedes(strong.step->id, other.step->id);
  if (strong.reference.use == HandleUse::Owns) return comes_first || comes_later || strong.step == other.step;
  const auto destroys = [&](const Usage& usage) {
    return model.operations[usage.step->operation].kind == OperationKind::Destructor;
  };
  // What has been moved from, or used up, is still to be destroyed.
  if (comes_later) return destroys(other) && !destroys(strong);
  // The class may order its own calls before its destructor, as a latch does. Serial orders will tell.
  return comes_first || (strong.reference.resource == kObject && !destroys(other));
}

StepId step_with_repeats(const ClassModel& model, const Scenario& scenario) {
  StepId found = kNoStep;
  for_each_step(scenario, [&](const Step& step) {
    for (size_t index = 0; index < step.arguments.size(); ++index) {
      const Type& type = model.operations[step.operation].parameters[index].type;
      const Value& value = step.arguments[index];
      if (type.kind == TypeKind::Built && type.forms[value.number].role == Form::Role::Array &&
          std::ranges::adjacent_find(value.parts) != value.parts.end())
        found = step.id;
    }
  });
  return found;
}

}  // namespace

StepOrder::StepOrder(const ClassModel& model, const Scenario& scenario)
    : model_(model), scenario_(scenario), places_(scenario.next_id()) {
  uint32_t index = 0;
  const auto place = [&](const std::vector<Step>& part, uint32_t thread) {
    for (const Step& step : part) places_[step.id] = {&step, index++, thread};
  };
  place(scenario.prefix, kMainThread);
  for (uint32_t thread = 0; thread < scenario.threads.size(); ++thread)
    place(scenario.threads[thread], thread);
  place(scenario.suffix, kMainThread);
  const auto waits = [&](const Step& step) { return !waits_of(step).empty(); };
  if (std::ranges::any_of(scenario.threads,
                          [&](const auto& part) { return std::ranges::any_of(part, waits); }))
    follow_waits();
}

std::vector<StepId> StepOrder::waits_of(const Step& step) const {
  std::vector<StepId> waits;
  if (find(step.id) == nullptr || places_[step.id].thread == kMainThread) return waits;
  const auto consider = [&](StepId id) {
    if (find(id) == nullptr || std::ranges::count(waits, id) > 0) return;
    if (places_[id].thread != kMainThread && places_[id].thread != places_[step.id].thread)
      waits.push_back(id);
  };
  std::ranges::for_each(step.after, consider);
  for_each_reference(model_, step, [&consider](const Reference& reference) { consider(reference.maker); });
  return waits;
}

void StepOrder::follow_waits() {
  const size_t count = scenario_.threads.size();
  clocks_.resize(places_.size());
  std::vector<size_t> done(count);
  const auto advance = [&](size_t thread) {
    const std::vector<Step>& steps = scenario_.threads[thread];
    if (done[thread] == steps.size()) return false;
    const Step& step = steps[done[thread]];
    std::vector<uint32_t> clock =
        done[thread] == 0 ? std::vector<uint32_t>(count) : clocks_[steps[done[thread] - 1].id];
    for (const StepId id : waits_of(step)) {
      if (clocks_[id].empty()) return false;
      std::ranges::transform(clock, clocks_[id], clock.begin(), std::ranges::max);
    }
    clock[thread] = index_of(step.id) + 1;
    clocks_[step.id] = std::move(clock);
    ++done[thread];
    return true;
  };
  for (bool moved = true; std::exchange(moved, false);) {
    for (size_t thread = 0; thread < count; ++thread) {
      while (advance(thread)) moved = true;
    }
  }
  for (size_t thread = count; thread-- > 0;) {
    if (done[thread] < scenario_.threads[thread].size()) stuck_ = scenario_.threads[thread][done[thread]].id;
  }
}

bool StepOrder::precedes(StepId one, StepId other) const {
  const Place& first = places_[one];
  const Place& second = places_[other];
  if (first.thread == second.thread || first.thread == kMainThread || second.thread == kMainThread)
    return first.index < second.index;
  return !clocks_.empty() && !clocks_[other].empty() && first.index < clocks_[other][first.thread];
}

std::optional<Flaw> flaw_of(const ClassModel& model, const Scenario& scenario) {
  if (std::ranges::any_of(scenario.threads, &std::vector<Step>::empty))
    return Flaw{kNoStep, "a thread makes no call"};
  const StepOrder order(model, scenario);
  if (order.stuck_step() != kNoStep) return Flaw{order.stuck_step(), "threads wait for each other"};
  std::optional<Flaw> flaw;
  for_each_step(scenario, [&](const Step& step) {
    const auto require = [&](bool holds, const char* reason) {
      if (!holds && !flaw) flaw = {step.id, reason};
    };
    const auto is_earlier = [&](StepId id) {
      return order.find(id) != nullptr && order.precedes(id, step.id);
    };
    require(step.id != kNoStep && order.find(step.id) == &step, "it has no id of its own");
    require(std::ranges::all_of(step.after, is_earlier), "it waits for a step that cannot come before it");
    for_each_reference(model, step, [&](const Reference& used) {
      require(is_earlier(used.maker) &&
                  model.operations[order.find(used.maker)->operation].makes == used.resource,
              "it uses what no earlier step has made");
    });
  });
  return flaw;
}

std::optional<Flaw> misuse_in(const ClassModel& model, const Scenario& scenario) {
  if (const StepId step = step_with_repeats(model, scenario); step != kNoStep)
    return Flaw{step, "the elements of its array must differ"};
  std::vector<Usage> usages;
  for_each_step(scenario, [&](const Step& step) {
    for_each_reference(model, step,
                       [&](const Reference& reference) { usages.push_back({&step, reference}); });
  });
  const auto is_strong = [](const Usage& usage) { return usage.reference.use != HandleUse::Shares; };
  if (std::ranges::none_of(usages, is_strong)) return std::nullopt;
  const StepOrder order(model, scenario);
  const auto maker = [](const Usage& usage) { return usage.reference.maker; };
  std::ranges::sort(usages, {}, [&](const Usage& usage) { return std::pair(maker(usage), usage.step->id); });
  for (const Usage& strong : usages) {
    if (!is_strong(strong)) continue;
    for (const Usage& other : std::ranges::equal_range(usages, maker(strong), {}, maker)) {
      if (&other == &strong || may_coexist(model, order, strong, other)) continue;
      const std::string& name = model.operations[strong.step->operation].name;
      const std::string& resource = model.resources[strong.reference.resource].name;
      return Flaw{other.step->id, strong.reference.use == HandleUse::Ends
                                      ? concat(name, " ends that ", resource, ", so it must be its last use")
                                      : concat(name, " needs that ", resource, " for its own thread")};
    }
  }
  return std::nullopt;
}

}  // namespace heddle
