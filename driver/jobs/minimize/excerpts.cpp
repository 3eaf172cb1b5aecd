#include "jobs/minimize/excerpts.h"

#include <algorithm>
#include <set>

#include "classes/lift/past_steps.h"
#include "jobs/minimize/trial.h"
#include "scenario/edit.h"
#include "scenario/supply.h"

namespace heddle {
namespace {

constexpr uint64_t kLongestWindow = 5;
constexpr size_t kLongestSuffix = 8;
constexpr size_t kMostObservedObjects = 3;

}  // namespace

Excerpts::Excerpts(const ClassModel& model, const LiftedTest& lifted, uint64_t seed)
    : model_(model),
      lifted_(lifted),
      steps_(model, lifted.draft.scenario),
      order_(in_order_of_ending(lifted.draft)),
      moment_of_(lifted.draft.scenario.next_id()),
      thread_of_(moment_of_.size()),
      random_(seed) {
  const Scenario& scenario = lifted.draft.scenario;
  const auto ids_of = [](const std::vector<Step>& part) {
    Items ids;
    std::ranges::transform(part, std::back_inserter(ids), &Step::id);
    return ids;
  };
  whole_ = {ids_of(scenario.prefix), {}, ids_of(scenario.suffix)};
  std::ranges::transform(scenario.threads, std::back_inserter(whole_.threads), ids_of);
  for (size_t moment = 0; moment < order_.size(); ++moment) moment_of_[order_[moment]] = moment;
  for (uint32_t thread = 0; thread < whole_.threads.size(); ++thread) {
    for (const uint32_t call : whole_.threads[thread]) thread_of_[call] = thread;
  }
  for (const PastStep& step : lifted.draft.past_steps) {
    if (step.place != kUnreachedPlace) failure_ = step.track;
  }
  failure_ = order_.empty() ? 0 : moment_of_[failure_];
}

// The thread of this moment, and others that took a step shortly before it.
Items Excerpts::pick_threads(size_t moment, size_t count) {
  const std::vector<PastStep>& steps = lifted_.draft.past_steps;
  Items threads = {thread_of_[order_[moment]]};
  const double eagerness = 1.0 / static_cast<double>(1U << random_.below(5));
  const auto consider = [&](uint32_t thread, double chance) {
    const bool is_new = std::ranges::count(threads, thread) == 0;
    if (threads.size() < count && is_new && random_.chance(chance)) threads.push_back(thread);
  };
  auto step = std::find_if(steps.rbegin(), steps.rend(), [&](const PastStep& one) {
    return one.track == order_[moment] && one.place != kUnreachedPlace;
  });
  const bool by_recency = made_ < 8 || random_.chance(0.6);
  for (; by_recency && step != steps.rend() && threads.size() < count; ++step) {
    consider(thread_of_[step->track], eagerness);
  }
  for (size_t tries = 0; tries < 4 * count; ++tries) consider(random_.below(whole_.threads.size()), 1);
  return threads;
}

// It ends with the call that the thread was making at that moment.
Items Excerpts::pick_window(size_t thread, size_t moment, size_t length, bool from_start) const {
  const Items& calls = whole_.threads[thread];
  const auto running =
      std::ranges::lower_bound(calls, moment, {}, [&](uint32_t call) { return moment_of_[call]; });
  const size_t end =
      std::min(calls.size(), from_start ? length : static_cast<size_t>(running - calls.begin()) + 1);
  const std::span window = std::span(calls).first(end).last(std::min(length, end));
  return {window.begin(), window.end()};
}

Items Excerpts::history_of(const Arrangement& excerpt, History history, size_t moment) const {
  std::vector<size_t> ends(whole_.threads.size(), history == History::All ? moment : 0);
  if (history == History::BeforeWindow) {
    size_t start = moment;
    for (const Items& window : excerpt.threads) start = std::min(start, moment_of_[window.front()]);
    std::ranges::fill(ends, start);
  }
  for (const Items& window : excerpt.threads) {
    ends[thread_of_[window.front()]] = history == History::None ? 0 : moment_of_[window.front()];
  }
  Items prefix = whole_.prefix;
  std::ranges::copy_if(order_, back_inserter(prefix), [&](uint32_t call) {
    return moment_of_[call] < ends[thread_of_[call]] && !lifted_.cut_short.contains(call);
  });
  return prefix;
}

// What a call of the excerpt uses may have been made before it, by any thread.
void Excerpts::add_makers(Arrangement& excerpt) const {
  Items pending = excerpt.prefix;
  for (const Items& window : excerpt.threads) pending.insert(pending.end(), window.begin(), window.end());
  std::set<StepId> present(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Step& step = *steps_.find(pending.back());
    pending.pop_back();
    for_each_reference(model_, step, [&](const Reference& used) {
      if (present.insert(used.maker).second) pending.push_back(excerpt.prefix.emplace_back(used.maker));
    });
  }
  std::ranges::sort(excerpt.prefix.begin() + std::ssize(whole_.prefix), excerpt.prefix.end(), {},
                    [&](StepId id) { return moment_of_[id]; });
}

Draft Excerpts::draft_of(Arrangement excerpt) const {
  if (model_.resources.size() > 1) add_makers(excerpt);
  const auto steps_of = [&](const Items& ids) {
    std::vector<Step> part;
    part.reserve(ids.size());
    for (const StepId id : ids) part.push_back(*steps_.find(id));
    return part;
  };
  Draft draft = {{steps_of(excerpt.prefix), {}, steps_of(excerpt.suffix)}, {}};
  std::set<StepId> concurrent;
  for (const Items& window : excerpt.threads) {
    draft.scenario.threads.push_back(steps_of(window));
    concurrent.insert(window.begin(), window.end());
  }
  repair(model_, draft.scenario);
  drop_unused_objects(model_, draft.scenario);
  std::ranges::copy_if(lifted_.draft.past_steps, std::back_inserter(draft.past_steps),
                       [&](const PastStep& step) { return concurrent.contains(step.track); });
  return draft;
}

// A lost update shows only in the state that it leaves.
void Excerpts::observe(Scenario& scenario) const {
  const Supply supply(model_, scenario);
  std::set<StepId> objects;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) {
      for_each_reference(model_, call, [&](const Reference& used) {
        const StepId owner = supply.find(used.maker)->owner;
        if (objects.size() < kMostObservedObjects && owner != kNoStep) objects.insert(owner);
      });
    }
  }
  StepId id = lifted_.draft.scenario.next_id();
  for (uint32_t index = 0; index < model_.operations.size(); ++index) {
    const Operation& operation = model_.operations[index];
    const bool observes = operation.is_const && operation.required == 0 && operation.observes();
    if (!observes && operation.kind != OperationKind::Invariant) continue;
    if (operation.receiver == kNoResource) scenario.suffix.push_back({index, kNoStep, {}, id++});
    if (operation.receiver != kObject) continue;
    for (const StepId object : objects) scenario.suffix.push_back({index, object, {}, id++});
  }
}

Draft Excerpts::next() {
  if (order_.empty()) return {};
  const bool is_early = ++made_ < 8;
  const size_t moment = is_early || random_.chance(0.4) ? failure_ : random_.below(order_.size());
  const bool from_start = !is_early && random_.chance(0.25);
  size_t count = 2;
  while (!is_early && count < 5 && random_.chance(0.3)) ++count;

  Arrangement excerpt;
  const size_t length = 1 + random_.below(kLongestWindow);
  for (const uint32_t thread : pick_threads(moment, count)) {
    const size_t own = random_.chance(0.5) ? length : 1 + random_.below(kLongestWindow);
    excerpt.threads.push_back(pick_window(thread, moment, own, from_start));
  }
  const auto history = from_start ? History::None : static_cast<History>(random_.below(4));
  const bool observes = random_.chance(0.7);
  const std::span suffix = std::span(whole_.suffix).first(std::min(whole_.suffix.size(), kLongestSuffix));
  if (random_.chance(0.5)) excerpt.suffix.assign(suffix.begin(), suffix.end());
  for (;;) {
    excerpt.prefix = history_of(excerpt, history, moment);
    Draft draft = draft_of(excerpt);
    if (observes) observe(draft.scenario);
    if (is_easily_judged(draft.scenario, lifted_.owns_threads)) return draft;
    Items& longest = *std::ranges::max_element(excerpt.threads, {}, &Items::size);
    if (longest.size() == 1) return {};
    longest.erase(from_start ? longest.end() - 1 : longest.begin());
  }
}

}  // namespace heddle
