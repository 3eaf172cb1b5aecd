#include "classes/reducer.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "scenario/edit.h"
#include "scenario/supply.h"
#include "scenario/values.h"
#include "support/delta.h"

namespace heddle {
namespace {

constexpr size_t kSimplerCallsTried = 6;
constexpr size_t kMostMergedThreads = 8;
constexpr size_t kMostRememberedCalls = 64;
constexpr size_t kMostSimplifiedCalls = 32;
constexpr size_t kLongestRun = 3;
constexpr size_t kShortPart = 12;
constexpr int64_t kMostBuckets = 256;

// Greedy: each pass tries one kind of edit at every place, and the passes repeat until none helps.
class Reducer {
 public:
  Reducer(const ClassModel& model, Scenario& best, const Reduction& reduction)
      : model_(model), best_(best), reduction_(reduction) {}

  void run() {
    for (Scenario before; before != best_ && !reduction_.should_stop();) {
      before = best_;
      reduction_.timing ? reduce_coarsely() : reduce_finely();
      // The values of a long test make its loops.
      if (before == best_ && !reduction_.timing && count_calls(model_, best_) <= kMostSimplifiedCalls)
        simplify_values();
    }
  }

 private:
  void reduce_coarsely() {
    drop_threads();
    if (reduction_.needs_shorter_threads(best_)) hoist_early_calls();
    // In order of time, so that a chunk is a stretch of the execution.
    Items steps = ids_of(best_.prefix);
    std::ranges::copy(reduction_.timing().order, std::back_inserter(steps));
    std::ranges::copy(ids_of(best_.suffix), std::back_inserter(steps));
    drop_some_of(steps);
    merge_threads();
  }

  void reduce_finely() {
    hoist_long_threads();
    drop_other_buckets();
    std::vector<Items> parts = {ids_of(best_.suffix), ids_of(best_.prefix)};
    for (const std::vector<Step>& thread : best_.threads) parts.push_back(ids_of(thread));
    for (const Items& part : parts) {
      if (!drop(part)) drop_runs(drop_some_of(part));
    }
    hoist_calls();
    merge_objects();
    merge_threads();
  }

  // The constructors of the prefix go once nothing uses them.
  Items ids_of(const std::vector<Step>& part) const {
    Items ids;
    for (const Step& step : part) {
      if (&part != &best_.prefix || model_.operations[step.operation].kind != OperationKind::Constructor)
        ids.push_back(step.id);
    }
    return ids;
  }

  bool attempt(const auto& edit) {
    if (reduction_.should_stop()) return false;
    Scenario candidate = best_;
    edit(candidate);
    repair(model_, candidate);
    drop_unused_objects(model_, candidate);
    if (candidate == best_ || std::ranges::find(refused_, candidate) != refused_.end()) return false;
    if (!reduction_.still_fails(candidate)) {
      if (count_calls(model_, candidate) <= kMostRememberedCalls) refused_.push_back(std::move(candidate));
      return false;
    }
    best_ = std::move(candidate);
    return true;
  }

  // Also true if they have gone already, with a step that made what they use.
  bool drop(std::span<const StepId> ids) {
    const std::set<StepId> dropped(ids.begin(), ids.end());
    const auto is_dropped = [&](const Step& step) { return dropped.contains(step.id); };
    bool has_any = false;
    for_each_step(best_, [&](const Step& step) { has_any |= is_dropped(step); });
    return !has_any || attempt([&](Scenario& scenario) { remove_steps(model_, scenario, is_dropped); });
  }

  // Each item stands for the steps that `steps_of` gives. Returns those that are left.
  Items drop_some_of(const Items& items, const auto& steps_of) {
    const auto still_fails = [&](const Items& kept) {
      const std::set<uint32_t> is_kept(kept.begin(), kept.end());
      Items dropped;
      for (const uint32_t item : items) {
        if (!is_kept.contains(item)) std::ranges::copy(steps_of(item), std::back_inserter(dropped));
      }
      return drop(dropped);
    };
    return delta_debug(items, still_fails, reduction_.should_stop);
  }

  Items drop_some_of(const Items& steps) {
    return drop_some_of(steps, [](StepId id) { return std::array{id}; });
  }

  void drop_threads() {
    std::vector<Items> steps;
    Items threads;
    for (const std::vector<Step>& thread : best_.threads) {
      threads.push_back(static_cast<uint32_t>(steps.size()));
      steps.push_back(ids_of(thread));
    }
    drop_some_of(threads, [&](uint32_t thread) -> const Items& { return steps[thread]; });
  }

  // A long prefix of keys may only fill the threads' buckets of a table, which no run of neighbours does.
  void drop_other_buckets() {
    const auto key_of = [&](const Step& step) -> std::optional<int64_t> {
      const Operation& operation = model_.operations[step.operation];
      if (operation.kind != OperationKind::Method || step.arguments.empty() ||
          operation.parameters.front().type.kind != TypeKind::Integer)
        return std::nullopt;
      return step.arguments.front().number;
    };
    for (int64_t buckets = 2; best_.prefix.size() > kShortPart; buckets *= 2) {
      std::set<int64_t> wanted;
      for (const std::vector<Step>& thread : best_.threads) {
        for (const Step& step : thread) {
          if (const std::optional<int64_t> key = key_of(step)) wanted.insert(*key % buckets);
        }
      }
      Items others;
      for (const Step& step : best_.prefix) {
        if (const std::optional<int64_t> key = key_of(step); key && !wanted.contains(*key % buckets))
          others.push_back(step.id);
      }
      if (buckets > kMostBuckets || !drop(others)) return;
    }
  }

  // A push and its pop can only go together.
  void drop_runs(Items steps) {
    for (size_t length = 2; length <= kLongestRun; ++length) {
      for (size_t first = 0; first + length <= steps.size();) {
        const auto run = steps.begin() + static_cast<ptrdiff_t>(first);
        drop({run, length}) ? static_cast<void>(steps.erase(run, run + static_cast<ptrdiff_t>(length)))
                            : static_cast<void>(++first);
      }
    }
  }

  // Takes these steps out of the threads, in this order.
  static std::vector<Step> extract(Scenario& scenario, std::span<const StepId> ids) {
    std::vector<size_t> ranks(scenario.next_id(), SIZE_MAX);
    for (size_t rank = 0; rank < ids.size(); ++rank) {
      if (ids[rank] < ranks.size()) ranks[ids[rank]] = rank;
    }
    const auto is_taken = [&](const Step& step) { return ranks[step.id] != SIZE_MAX; };
    std::vector<Step> steps;
    for (std::vector<Step>& thread : scenario.threads) {
      std::ranges::copy_if(thread, std::back_inserter(steps), is_taken);
      std::erase_if(thread, is_taken);
    }
    std::ranges::sort(steps, {}, [&](const Step& step) { return ranks[step.id]; });
    return steps;
  }

  // Most of a long execution only builds the state in which its last calls fail.
  void hoist_early_calls() {
    const Timing timing = reduction_.timing();
    size_t works = 0;
    for (size_t fails = timing.returned + 1; fails - works > 1 && !reduction_.should_stop();) {
      const size_t count = (works + fails) / 2;
      const bool moved = attempt([&](Scenario& scenario) {
        std::ranges::move(extract(scenario, std::span(timing.order).first(count)),
                          std::back_inserter(scenario.prefix));
      });
      (moved ? works : fails) = count;
    }
  }

  void hoist_long_threads() {
    for (size_t thread = 0; thread < best_.threads.size(); ++thread) {
      const Items steps = ids_of(best_.threads[thread]);
      if (steps.size() <= kShortPart) continue;
      attempt([&](Scenario& scenario) {
        std::ranges::move(extract(scenario, std::span(steps).first(steps.size() - 1)),
                          std::back_inserter(scenario.prefix));
      });
    }
  }

  // A thread's first call may only set the state up, and its last may only observe.
  void hoist_calls() {
    for (size_t thread = 0; thread < best_.threads.size(); ++thread) {
      const StepId first = best_.threads[thread].front().id;
      const StepId last = best_.threads[thread].back().id;
      if (!attempt([&](Scenario& scenario) { move_step(model_, scenario, first, {Position::kPrefix}); }))
        attempt([&](Scenario& scenario) { move_step(model_, scenario, last, {Position::kSuffix, 0}); });
    }
  }

  void merge_threads() {
    for (size_t into = 0; into < best_.threads.size(); ++into) {
      for (size_t from = reduction_.timing ? into + 1 : 0;
           from < best_.threads.size() && into < best_.threads.size(); ++from) {
        if (best_.threads.size() <= 2 || (reduction_.timing && best_.threads.size() > kMostMergedThreads))
          return;
        if (from == into) continue;
        Items both = ids_of(best_.threads[into]);
        std::ranges::copy(ids_of(best_.threads[from]), std::back_inserter(both));
        if (reduction_.timing) {
          const std::set<StepId> merged(both.begin(), both.end());
          both = reduction_.timing().order;
          std::erase_if(both, [&](StepId id) { return !merged.contains(id); });
        }
        attempt([&](Scenario& scenario) { scenario.threads[into] = extract(scenario, both); });
      }
    }
  }

  void merge_objects() {
    const std::vector<StepId> objects = Supply(model_, {.prefix = best_.prefix}).usable(kObject);
    if (objects.size() < 2) return;
    attempt([&](Scenario& scenario) {
      for_each_step(scenario, [&](Step& step) {
        rebind(model_, step, [&](const Reference& used) {
          return used.resource == kObject ? objects.front() : used.maker;
        });
      });
    });
  }

  void simplify_values() {
    Items ids;
    for_each_step(best_, [&](const Step& step) { ids.push_back(step.id); });
    for (const StepId id : ids) {
      std::optional<Step> original;
      for_each_step(best_, [&](const Step& step) {
        if (step.id == id) original = step;
      });
      if (original) simplify(*original);
    }
  }

  void simplify(const Step& original) {
    std::vector<Step> simpler = simpler_steps(model_, original);
    simpler.resize(std::min(simpler.size(), kSimplerCallsTried * original.arguments.size()));
    const bool constructs = model_.operations[original.operation].kind == OperationKind::Constructor;
    for (const Step& changed : simpler) {
      const auto replace = [&](Step& step) {
        if (step.id == original.id) step = changed;
      };
      if (attempt([&](Scenario& scenario) { for_each_step(scenario, replace); })) return;
      if (!constructs && attempt([&](Scenario& scenario) { replace_values(scenario, original, changed); }))
        return;
    }
  }

  // A key that several calls share has to change in all of them.
  void replace_values(Scenario& scenario, const Step& from, const Step& to) const {
    for (size_t changed = 0; changed < std::min(from.arguments.size(), to.arguments.size()); ++changed) {
      const Type& type = model_.operations[from.operation].parameters[changed].type;
      for_each_step(scenario, [&](Step& step) {
        const Operation& operation = model_.operations[step.operation];
        for (size_t place = 0; place < step.arguments.size() && operation.kind != OperationKind::Constructor;
             ++place) {
          const Type& other = operation.parameters[place].type;
          const bool alike =
              type.kind < TypeKind::Built && other.kind == type.kind && other.bits == type.bits;
          if (alike && step.arguments[place] == from.arguments[changed])
            step.arguments[place] = to.arguments[changed];
        }
      });
    }
  }

  const ClassModel& model_;
  Scenario& best_;
  const Reduction& reduction_;
  std::vector<Scenario> refused_;
};

}  // namespace

void reduce(const ClassModel& model, Scenario& best, const Reduction& reduction) {
  Reducer(model, best, reduction).run();
}

}  // namespace heddle
