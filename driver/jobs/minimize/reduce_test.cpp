#include "jobs/minimize/reduce_test.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "classes/confirm.h"
#include "classes/shrink.h"
#include "jobs/minimize/excerpts.h"

namespace heddle {
namespace {

// Without a result, and with one that might be smaller.
constexpr uint64_t kMostExcerpts = 20'000;
constexpr uint64_t kExcerptsToImprove = 60;
constexpr uint64_t kStepsForFewerCalls = 3'000'000;
constexpr uint64_t kStepsForFewerThreads = 40'000'000;
constexpr uint64_t kExcerptsBeforeSettling = 600;
constexpr size_t kMostMergedThreads = 8;
// The shrinker tries every call, and judges each attempt in full.
constexpr size_t kMostPolishedCalls = 300;

std::pair<size_t, size_t> extent_of(const Scenario& scenario) {
  return {scenario.threads.size(), scenario.call_count()};
}

bool is_small_enough(const Scenario& scenario) {
  return scenario.threads.size() <= 2 && scenario.call_count() <= 4;
}

Arrangement with_only(Arrangement arrangement, const Items& calls) {
  const std::set<uint32_t> kept(calls.begin(), calls.end());
  const auto is_dropped = [&](uint32_t call) { return !kept.contains(call); };
  std::erase_if(arrangement.prefix, is_dropped);
  for (Items& thread : arrangement.threads) std::erase_if(thread, is_dropped);
  std::erase_if(arrangement.suffix, is_dropped);
  return arrangement;
}

}  // namespace

TestReducer::TestReducer(ClassUnderTest& subject, const LiftedTest& lifted, const OriginalFailure& original,
                         Trials& trials)
    : subject_(subject), lifted_(lifted), original_(original), trials_(trials) {}

bool TestReducer::is_ahead() const {
  return current_ && (!best_ || extent_of(current_->scenario) < extent_of(best_->scenario));
}

std::optional<Symptom> TestReducer::best() const {
  if (is_ahead()) return current_;
  return best_ ? best_ : related_;
}

bool TestReducer::should_stop() const {
  const Budget& budget = subject_.explorer().budget();
  return budget.exhausted() || (budget.stats().steps > last_step_to_improve_ && !is_ahead());
}

bool TestReducer::is_wanted(const Symptom& symptom) {
  if (settled_for_) return symptom.kind == *settled_for_;
  if (!related_ && original_.may_follow_from(symptom) &&
      is_easily_judged(symptom.scenario, lifted_.owns_threads))
    related_ = symptom;
  return original_.is_shown_by(symptom);
}

bool TestReducer::attempt(const Draft& draft) {
  std::optional<Symptom> symptom = trials_.attempt(draft, [&](const Symptom& one) { return is_wanted(one); });
  if (!symptom) return false;
  current_ = std::move(symptom);
  return true;
}

bool TestReducer::attempt(const Draft& base, Arrangement arrangement) {
  return attempt(rearranged(subject_.model(), base, std::move(arrangement)));
}

void TestReducer::run() {
  const Draft& whole = lifted_.draft;
  if (attempt(whole, arrangement_of(whole.scenario))) reduce();
  search_excerpts();
  if (best_ || current_ || !related_) return;
  settled_for_ = related_->kind;
  current_ = related_;
  reduce();
}

void TestReducer::search_excerpts() {
  Excerpts excerpts(subject_.model(), lifted_, subject_.plan(0).seed);
  uint64_t since_result = 0;
  for (uint64_t made = 0; made < kMostExcerpts && !should_stop(); ++made) {
    if (best_ && (is_small_enough(best_->scenario) || ++since_result > kExcerptsToImprove)) return;
    const bool is_late =
        made > kExcerptsBeforeSettling || subject_.explorer().budget().fraction_spent() > 0.6;
    if (!best_ && related_ && is_late) return;
    const Draft excerpt = excerpts.next();
    if (best_ && excerpt.scenario.threads.size() > best_->scenario.threads.size()) continue;
    if (!attempt(excerpt)) continue;
    reduce();
    since_result += kExcerptsToImprove / 4;
  }
}

void TestReducer::reduce() {
  for (std::pair<size_t, size_t> before; before != extent_of(current_->scenario) && !should_stop();) {
    before = extent_of(current_->scenario);
    drop_threads();
    if (!is_easily_judged(current_->scenario, lifted_.owns_threads)) hoist_early_calls();
    drop_calls();
    merge_threads();
  }
  if (should_stop()) return;
  polish();
  if (should_stop()) return;
  const bool stands = withstands_patience(subject_, subject_.explorer().worker(), *current_);
  if (stands && is_ahead()) {
    const Budget& budget = subject_.explorer().budget();
    const bool has_spare_threads = current_->scenario.threads.size() > 2;
    last_step_to_improve_ =
        budget.stats().steps + (has_spare_threads ? kStepsForFewerThreads : kStepsForFewerCalls);
    best_ = std::move(current_);
    is_minimal_ = !budget.exhausted();
  }
  current_.reset();
}

void TestReducer::drop_threads() {
  Draft base = trials_.draft_of(*current_);
  Items threads(base.scenario.threads.size());
  std::iota(threads.begin(), threads.end(), 0);
  // What each of the base's threads was called when this began.
  Items names = threads;
  const auto still_fails = [&](const Items& kept) {
    const Arrangement all = arrangement_of(base.scenario);
    Arrangement fewer = {all.prefix, {}, all.suffix};
    for (const uint32_t name : kept)
      fewer.threads.push_back(all.threads[std::ranges::find(names, name) - names.begin()]);
    if (!attempt(base, std::move(fewer))) return false;
    if (current_->scenario.threads.size() == kept.size()) {
      base = trials_.draft_of(*current_);
      names = kept;
    }
    return true;
  };
  delta_debug(threads, still_fails, [&] { return should_stop(); });
}

void TestReducer::drop_calls() {
  Draft base = trials_.draft_of(*current_);
  const Arrangement whole = arrangement_of(base.scenario);
  // In order of time, so that a chunk is a stretch of the execution.
  Items calls = whole.prefix;
  std::ranges::copy(in_order_of_ending(base), back_inserter(calls));
  std::ranges::copy(whole.suffix, back_inserter(calls));
  const auto still_fails = [&](const Items& kept) {
    if (!attempt(base, with_only(whole, kept))) return false;
    if (current_->scenario.call_count() + current_->scenario.suffix.size() != kept.size()) return true;
    // The new trace guides from here on, under the base's numbers.
    Items original = kept;
    std::ranges::sort(original);
    base.footsteps = trials_.draft_of(*current_).footsteps;
    for (Footstep& step : base.footsteps)
      step.track = original[step.track - current_->scenario.objects.size()];
    return true;
  };
  delta_debug(calls, still_fails, [&] { return should_stop(); });
}

// Most of a long execution only builds the state in which its last calls fail.
void TestReducer::hoist_early_calls() {
  const Draft base = trials_.draft_of(*current_);
  const Items order = in_order_of_ending(base);
  const auto finished = std::ranges::count_if(order, [&](uint32_t call) {
    return current_->race || current_->outcome.calls[call].status == CallStatus::Returned;
  });
  ptrdiff_t works = 0;
  for (ptrdiff_t fails = finished + 1; fails - works > 1 && !should_stop();) {
    const ptrdiff_t count = (works + fails) / 2;
    const Arrangement whole = arrangement_of(base.scenario);
    Arrangement hoisted = with_only(whole, {order.begin() + count, order.end()});
    hoisted.prefix = whole.prefix;
    hoisted.prefix.insert(hoisted.prefix.end(), order.begin(), order.begin() + count);
    hoisted.suffix = whole.suffix;
    (attempt(base, std::move(hoisted)) ? works : fails) = count;
  }
}

void TestReducer::merge_threads() {
  const size_t count = current_->scenario.threads.size();
  if (count <= 2 || count > kMostMergedThreads) return;
  const Draft base = trials_.draft_of(*current_);
  const Items order = in_order_of_ending(base);
  for (size_t into = 0; into < count; ++into) {
    for (size_t from = into + 1; from < count && !should_stop(); ++from) {
      Arrangement merged = arrangement_of(base.scenario);
      std::set<uint32_t> both(merged.threads[into].begin(), merged.threads[into].end());
      both.insert(merged.threads[from].begin(), merged.threads[from].end());
      merged.threads[from].clear();
      merged.threads[into].clear();
      std::ranges::copy_if(order, back_inserter(merged.threads[into]),
                           [&](uint32_t call) { return both.contains(call); });
      if (attempt(base, std::move(merged))) return;
    }
  }
}

void TestReducer::polish() {
  if (current_->scenario.call_count() > kMostPolishedCalls) return;
  current_ = shrink(subject_, subject_.explorer().worker(), *current_,
                    [&](const Symptom& symptom) { return is_wanted(symptom); });
}

}  // namespace heddle
