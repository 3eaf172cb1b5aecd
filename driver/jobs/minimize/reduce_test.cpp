#include "jobs/minimize/reduce_test.h"

#include <algorithm>
#include <utility>

#include "classes/confirm.h"
#include "classes/reducer.h"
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
// The shrinker tries every call, and judges each attempt in full.
constexpr size_t kMostPolishedCalls = 300;

}  // namespace

TestReducer::TestReducer(ClassUnderTest& subject, const LiftedTest& lifted, const OriginalFailure& original,
                         Trials& trials)
    : subject_(subject), lifted_(lifted), original_(original), trials_(trials) {}

std::pair<size_t, size_t> TestReducer::extent_of(const Scenario& scenario) const {
  return {scenario.threads.size(), count_calls(subject_.model(), scenario)};
}

bool TestReducer::is_small_enough(const Scenario& scenario) const {
  return scenario.threads.size() <= 2 && count_calls(subject_.model(), scenario) <= 4;
}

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

void TestReducer::run() {
  if (attempt(lifted_.draft)) reduce();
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
  reduce_along_trace();
  if (should_stop()) return;
  polish();
  if (should_stop()) return;
  const bool stands = recurs_with_higher_limits(subject_, subject_.explorer().worker(), *current_);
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

void TestReducer::reduce_along_trace() {
  Draft guide = trials_.draft_of(*current_);
  const auto still_fails = [&](const Scenario& candidate) {
    if (!attempt({candidate, guide.past_steps})) return false;
    guide = trials_.draft_of(*current_);
    return true;
  };
  const auto timing = [&] {
    const Scenario& scenario = current_->scenario;
    size_t returned = 0;
    for (size_t call = scenario.prefix.size(); call < scenario.first_call_of(scenario.threads.size()); ++call)
      returned += current_->race || current_->outcome.calls[call].status == CallStatus::Returned ? 1 : 0;
    return Timing{in_order_of_ending(guide), returned};
  };
  Scenario smallest = current_->scenario;
  heddle::reduce(
      subject_.model(), smallest,
      {still_fails, [&] { return should_stop(); }, timing,
       [&](const Scenario& scenario) { return !is_easily_judged(scenario, lifted_.owns_threads); }});
}

void TestReducer::polish() {
  if (count_calls(subject_.model(), current_->scenario) > kMostPolishedCalls) return;
  current_ = shrink(subject_, subject_.explorer().worker(), *current_,
                    [&](const Symptom& symptom) { return is_wanted(symptom); });
}

}  // namespace heddle
