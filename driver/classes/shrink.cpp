#include "classes/shrink.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "classes/culprit.h"
#include "explore/follow_up.h"
#include "explore/simplify.h"
#include "report/describe.h"
#include "scenario/values.h"

namespace heddle {
namespace {

constexpr uint64_t kShrinkWork = 50'000'000;
constexpr uint64_t kLeastShrinkExecutions = 200;
constexpr size_t kSimplerCallsTried = 6;

// Greedy: each pass tries one kind of edit at every place, and the passes repeat until none helps.
class ScenarioShrinker {
 public:
  ScenarioShrinker(const ClassUnderTest& subject, Scenario scenario,
                   const std::function<bool(const Scenario&)>& still_fails)
      : subject_(subject), best_(std::move(scenario)), still_fails_(still_fails) {}

  Scenario run() {
    follow_up(subject_.explorer().budget(), Stage::Shrinking, [&] {
      for (Scenario before; before != best_;) {
        before = best_;
        drop_calls();
        hoist_calls();
        merge_objects();
        merge_threads();
        if (before == best_) simplify_values();
      }
    });
    return best_;
  }

 private:
  // The constructors, the suffix, the prefix and each thread.
  static std::vector<Call>& part(Scenario& scenario, size_t index) {
    if (index == 0) return scenario.objects;
    if (index == 1) return scenario.suffix;
    return index == 2 ? scenario.prefix : scenario.threads[index - 3];
  }
  size_t parts() const { return 3 + best_.threads.size(); }

  bool attempt(const auto& edit) {
    if (must_stop()) throw Stopped();
    Scenario candidate = best_;
    edit(candidate);
    std::erase_if(candidate.threads, [](const std::vector<Call>& thread) { return thread.empty(); });
    drop_unused_objects(subject_.model(), candidate);
    if (candidate == best_ || std::ranges::find(refused_, candidate) != refused_.end()) return false;
    if (!subject_.contract().allows(candidate) || !still_fails_(candidate)) {
      refused_.push_back(std::move(candidate));
      return false;
    }
    best_ = std::move(candidate);
    return true;
  }

  // Runs of calls, the longest first: a push and its pop can only go together.
  void drop_calls() {
    for (size_t index = 1; index < parts(); ++index) {
      const auto size = [&] { return index < parts() ? std::ssize(part(best_, index)) : 0; };
      for (auto length = size(); length > 0; length = length > 3 ? (length + 1) / 2 : length - 1) {
        for (ptrdiff_t first = 0; first + length <= size();) {
          const bool dropped = attempt([&](Scenario& scenario) {
            std::vector<Call>& calls = part(scenario, index);
            calls.erase(calls.begin() + first, calls.begin() + first + length);
          });
          if (!dropped) first += length > 2 ? length : 1;
        }
      }
    }
  }

  // A thread's first call may only set the state up, and its last may only observe.
  void hoist_calls() {
    for (size_t thread = 0; thread < best_.threads.size(); ++thread) {
      const bool moved = attempt([&](Scenario& scenario) {
        std::vector<Call>& calls = scenario.threads[thread];
        scenario.prefix.push_back(calls.front());
        calls.erase(calls.begin());
      });
      if (moved) continue;
      attempt([&](Scenario& scenario) {
        scenario.suffix.insert(scenario.suffix.begin(), scenario.threads[thread].back());
        scenario.threads[thread].pop_back();
      });
    }
  }

  void merge_threads() {
    for (size_t into = 0; into < best_.threads.size() && best_.threads.size() > 2; ++into) {
      for (size_t from = 0; from < best_.threads.size() && into < best_.threads.size(); ++from) {
        attempt([&](Scenario& scenario) {
          const std::vector<Call> moved = std::exchange(scenario.threads[from], {});
          scenario.threads[into].insert(scenario.threads[into].end(), moved.begin(), moved.end());
        });
      }
    }
  }

  void merge_objects() {
    if (best_.objects.size() < 2) return;
    attempt([&](Scenario& scenario) {
      for (size_t index = 1; index < parts(); ++index) {
        for (Call& call : part(scenario, index)) call.object = 0;
      }
    });
  }

  void simplify_values() {
    for (size_t index = 0; index < parts(); ++index) {
      for (size_t place = 0; place < part(best_, index).size(); ++place) {
        const Call original = part(best_, index)[place];
        std::vector<Call> simpler = simpler_calls(subject_.model(), original);
        simpler.resize(std::min(simpler.size(), kSimplerCallsTried * original.arguments.size()));
        for (const Call& call : simpler) {
          if (attempt([&](Scenario& scenario) { part(scenario, index)[place] = call; })) break;
          if (index > 0 && attempt([&](Scenario& scenario) { replace_values(scenario, original, call); }))
            break;
        }
      }
    }
  }

  // A key that several calls share has to change in all of them.
  void replace_values(Scenario& scenario, const Call& from, const Call& to) const {
    const std::vector<Operation>& operations = subject_.model().operations;
    for (size_t changed = 0; changed < std::min(from.arguments.size(), to.arguments.size()); ++changed) {
      const Type& type = operations[from.operation].parameters[changed].type;
      for (size_t index = 1; index < parts(); ++index) {
        for (Call& call : part(scenario, index)) {
          for (size_t place = 0; place < call.arguments.size(); ++place) {
            const Type& other = operations[call.operation].parameters[place].type;
            const bool alike =
                type.kind < TypeKind::Built && other.kind == type.kind && other.bits == type.bits;
            if (alike && call.arguments[place] == from.arguments[changed]) {
              call.arguments[place] = to.arguments[changed];
            }
          }
        }
      }
    }
  }

  const ClassUnderTest& subject_;
  Scenario best_;
  const std::function<bool(const Scenario&)>& still_fails_;
  std::vector<Scenario> refused_;
};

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

  bool adopt(Examination examination) {
    work_ += examination.work;
    const auto same = std::ranges::find_if(examination.symptoms, same_fault_);
    if (same == examination.symptoms.end()) return false;
    best_ = std::move(*same);
    return true;
  }

  bool still_fails(const Scenario& scenario) {
    // The same schedule often fits, and a rare one would be hard to find again.
    if (adopt(examine(subject_, worker_, scenario, best_.replay.plan))) return true;
    if (work_ > kShrinkWork) return false;
    return adopt(examine_thoroughly(subject_, worker_, scenario, fresh_plan(StrategyKind::Auto)));
  }

  void cut_switches() {
    const StillShows ends_alike = [&](const Response& response) {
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
  return ScenarioShrinker(subject, std::move(scenario), still_fails).run();
}

Symptom shrink(const ClassUnderTest& subject, Worker& worker, Symptom symptom, SameFault same_fault) {
  return SymptomShrinker(subject, worker, std::move(symptom), std::move(same_fault)).run();
}

}  // namespace heddle
