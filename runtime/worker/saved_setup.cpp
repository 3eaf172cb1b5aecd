#include "worker/saved_setup.h"

namespace heddle::rt {

SavedSetup::SavedSetup(const Plan& plan)
    : prefix_(prefix_progress()),
      has_threads_(run.threads_created > 0),
      influences_(hash_of_influences(plan)),
      findings_(plan) {
  findings_.adopt(*settings.findings);
}

bool SavedSetup::fits(const Plan& plan) const {
  if (settings.scenario != nullptr) {
    const uint32_t calls = settings.scenario->setup_calls;
    if (prefix_.is_in_call ? calls < prefix_.calls : calls != prefix_.calls) return false;
  }
  return hash_of_influences(plan) == influences_ && settings.findings->can_adopt(findings_);
}

uint64_t SavedSetup::hash_of_influences(const Plan& plan) const {
  uint64_t hash = 0;
  const auto add = [&hash](auto... values) { ((hash = mix(hash, static_cast<uint64_t>(values))), ...); };
  add(settings.switches, settings.idle_limit, settings.event_limit, settings.memory_limit,
      settings.worker_memory, settings.pause, settings.obstruction_free, settings.scenario != nullptr,
      plan.points.size(), settings.memory_model, settings.simulates_kernel);
  for (const StrongerOrder& stronger : plan.stronger_orders)
    add(stronger.site, stronger.order, stronger.failure);
  for (const SiteIdentity point : plan.points) add(point);
  // So that the serial orders of a test can share its snapshot.
  if (has_threads_) add(settings.check_races, settings.disturb, settings.trusts_sleeps);
  if (plan.first_gap < prefix_.calls) add(plan.first_gap, plan.heap_gap, plan.entropy_gap);
  for (uint32_t index = 0; index < prefix_.calls && settings.scenario != nullptr; ++index) {
    const ScenarioCall& call = *settings.scenario->calls[index];
    hash = mix(mix(hash, call.thunk), call.arguments);
  }
  return hash;
}

}  // namespace heddle::rt
