#include "report/memory_orders.h"

#include "explore/follow_up.h"
#include "report/describe.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string processors_sentence(MemoryModel model, uint64_t executions) {
  switch (model) {
    case MemoryModel::Sequential: return "It also happens with no stale load and no early store.";
    case MemoryModel::X86: return "x86 can show this too.";
    default:
      return concat(
          "This takes a weaker processor than x86, such as ARM or POWER, or a compiler that reorders: ",
          counted(executions, "execution"), " under the x86 model did not show it.");
  }
}

Failures run_program(Explorer& explorer, const Request& request) {
  constexpr uint64_t kWorkOfExecution = 200;
  const Response response = explorer.spare_worker().run(request);
  const bool forks = request.plan.isolate || !response.isolated_by.empty();
  Failures failures = {
      .replays = {},
      .races = {},
      .executions = response.executions,
      .work = response.events_made() + (response.executions * (forks ? kForkEvents : kWorkOfExecution)),
      .exhaustive = response.exhaustive && response.forgot_stores == 0 && response.new_points.empty()};
  for (const Race& race : response.races) {
    const std::string key = sketch_race(race, explorer.sites()).id;
    failures.replays.try_emplace(key, replay_of(request, race.choices));
    failures.races.insert(key);
  }
  for (const Outcome& outcome : response.outcomes) {
    if (kind_of(outcome))
      failures.replays.try_emplace(sketch_failure(outcome, explorer.sites()).id,
                                   replay_of(request, outcome.choices));
  }
  return failures;
}

}  // namespace

void examine_memory_orders(const Explorer& explorer, Finding& finding, const std::string& key,
                           const TestRunner& run_test) {
  if (!finding.execution || finding.in_doubt) return;
  const bool is_weak = finding.execution->outcome.weakness != Weakness::None;
  if (!is_weak && finding.kind != FindingKind::DataRace) return;
  follow_up(explorer.budget(), Stage::Shrinking, [&] {
    OrderSearch search(explorer, *finding.execution, key, run_test);
    if (is_weak) {
      const MemoryModel model = search.strongest_model();
      finding.details["memory_model"] = kMemoryModelNames[static_cast<size_t>(model)];
      finding.processors = processors_sentence(model, search.quiet_executions());
      if (model == MemoryModel::Sequential && finding.kind != FindingKind::DataRace) return;
    }
    const std::optional<OrderedCalls::Patch> patch = search.find_patch();
    if (!patch || patch->text.empty()) return;
    finding.patch = patch->text;
    finding.patch_folder = patch->folder;
    finding.hints.insert(
        finding.hints.begin(),
        {concat("These orders remove the finding (",
                search.was_exhaustive() ? "every schedule" : counted(search.quiet_executions(), "execution"),
                "). That does not show that the code is correct."),
         patch->text});
  });
}

void examine_memory_orders(Explorer& explorer, Finding& finding, const std::string& key) {
  examine_memory_orders(explorer, finding, key,
                        [&](const Plan& plan) { return run_program(explorer, {plan, {}, {}}); });
}

}  // namespace heddle
