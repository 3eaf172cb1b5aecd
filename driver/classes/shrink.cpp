#include "classes/shrink.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "classes/culprit.h"
#include "classes/reducer.h"
#include "explore/follow_up.h"
#include "explore/simplify.h"
#include "report/describe.h"

namespace heddle {
namespace {

// After the first, smaller tests get only the schedule at hand. After the second, the search goes on.
constexpr uint64_t kShrinkWork = 50'000'000;
constexpr uint64_t kMostShrinkWork = 80'000'000;
constexpr uint64_t kLeastShrinkExecutions = 200;

// Where the schedule preempts: a smaller test most likely fails by switching at the same sites.
std::vector<SiteIdentity> preempted_sites(const SiteTable& sites, const std::vector<Choice>& choices) {
  std::unordered_set<uint32_t> places;
  for (const Choice& choice : choices) {
    if (choice.preempts != 0) places.insert(choice.place);
  }
  std::vector<SiteIdentity> identities;
  for (SiteId id = 1; id <= sites.size() && !places.empty(); ++id) {
    const SiteIdentity identity = sites.site(id).identity;
    if (places.contains(static_cast<uint32_t>(identity))) identities.push_back(identity);
  }
  return identities;
}

class SymptomShrinker {
 public:
  SymptomShrinker(const ClassUnderTest& subject, Worker& worker, Symptom symptom, SameFault same_fault)
      : subject_(subject),
        worker_(worker),
        best_(std::move(symptom)),
        same_fault_(std::move(same_fault)),
        executions_(std::max(kLeastShrinkExecutions, 3 * best_.outcome.first_execution)) {}

  Symptom run() {
    follow_up(subject_.explorer().budget(), Stage::Shrinking, [&] { reduce(); });
    return best_;
  }

 private:
  void reduce() {
    if (!same_fault_) {
      same_fault_ = [this, fault = fault_of(subject_, worker_, best_)](const Symptom& other) {
        return other.kind == best_.kind && fault.includes(fault_of(subject_, worker_, other));
      };
    }
    cut_switches();
    focus_ = preempted_sites(subject_.sites(), best_.replay.plan.choices);
    shrink_scenario(subject_, best_.scenario,
                    [&](const Scenario& scenario) { return still_fails(scenario); });
    cut_switches();
    const uint32_t preemptions = count_preemptions(best_.replay.plan.choices);
    for (uint32_t bound = 0; bound < std::min(preemptions, 3U); ++bound) {
      Plan plan = fresh_plan(StrategyKind::Bounded);
      plan.bound = bound;
      plan.events = kShrinkWork;
      plan.executions = 10 * kLeastShrinkExecutions;
      if (adopt(examine(subject_, worker_, best_.scenario, plan))) break;
    }
  }

  Plan fresh_plan(StrategyKind strategy) {
    Plan plan = subject_.plan(++plans_);
    add_points(plan.points, best_.replay.plan.points);
    plan.strategy = strategy;
    plan.executions = executions_;
    plan.focus = focus_;
    return plan;
  }

  void stop_if_spent() const {
    if (work_ > kMostShrinkWork) throw Stopped();
  }

  bool adopt(Examination examination) {
    work_ += examination.work;
    const auto same = std::ranges::find_if(examination.symptoms, same_fault_);
    if (same == examination.symptoms.end()) return false;
    // What every processor can show is not to be traded for a smaller test.
    if (count_weak_choices(same->replay.plan.choices) > 0 &&
        count_weak_choices(best_.replay.plan.choices) == 0)
      return false;
    best_ = std::move(*same);
    return true;
  }

  bool still_fails(const Scenario& scenario) {
    stop_if_spent();
    // The same schedule often fits, and a rare one would be hard to find again.
    if (adopt(examine(subject_, worker_, scenario, best_.replay.plan))) return true;
    if (work_ > kShrinkWork) return false;
    return adopt(examine_thoroughly(subject_, worker_, scenario, fresh_plan(StrategyKind::Auto)));
  }

  void cut_switches() {
    stop_if_spent();
    const StillShows ends_alike = [&](const Response& response) {
      work_ += work_of(response);
      stop_if_spent();
      if (best_.race) {
        return std::ranges::any_of(response.races,
                                   [&](const Race& race) { return same_sites(race, *best_.race); });
      }
      return std::ranges::any_of(response.outcomes, [&](const Outcome& outcome) {
        if (outcome.ending != best_.outcome.ending) return false;
        return is_failure(outcome.ending)
                   ? outcome.stack == best_.outcome.stack
                   : std::ranges::equal(outcome.calls, best_.outcome.calls, same_result);
      });
    };
    adopt(
        examine(subject_, worker_, best_.scenario, cut_preemptions(worker_, best_.replay, ends_alike).plan));
  }

  const ClassUnderTest& subject_;
  Worker& worker_;
  Symptom best_;
  SameFault same_fault_;
  uint64_t executions_;
  std::vector<SiteIdentity> focus_;
  uint64_t plans_ = 0;
  uint64_t work_ = 0;
};

}  // namespace

Scenario shrink_scenario(const ClassUnderTest& subject, Scenario scenario,
                         const std::function<bool(const Scenario&)>& still_fails) {
  // A test that was lifted from a program may use its handles more freely than a generated one.
  const auto is_allowed = subject.contract().allows(scenario) ? &Contract::allows : &Contract::keeps_roles;
  const auto fails = [&](const Scenario& candidate) {
    if (must_stop()) throw Stopped();
    return (subject.contract().*is_allowed)(candidate) && still_fails(candidate);
  };
  follow_up(subject.explorer().budget(), Stage::Shrinking,
            [&] { reduce(subject.model(), scenario, {fails}); });
  return scenario;
}

Symptom shrink(const ClassUnderTest& subject, Worker& worker, Symptom symptom, SameFault same_fault) {
  return SymptomShrinker(subject, worker, std::move(symptom), std::move(same_fault)).run();
}

}  // namespace heddle
