#include "jobs/minimize/excerpts.h"

#include <algorithm>
#include <set>

#include "jobs/minimize/footsteps.h"
#include "jobs/minimize/trial.h"

namespace heddle {
namespace {

constexpr uint64_t kLongestWindow = 5;
constexpr size_t kLongestSuffix = 8;
constexpr size_t kMostObservedObjects = 3;

}  // namespace

Excerpts::Excerpts(const ClassModel& model, const LiftedTest& lifted, uint64_t seed)
    : model_(model),
      lifted_(lifted),
      whole_(arrangement_of(lifted.draft.scenario)),
      order_(in_order_of_ending(lifted.draft)),
      moment_of_(lifted.draft.scenario.first_call_of(whole_.threads.size())),
      thread_of_(moment_of_.size()),
      random_(seed) {
  for (size_t moment = 0; moment < order_.size(); ++moment) moment_of_[order_[moment]] = moment;
  for (uint32_t thread = 0; thread < whole_.threads.size(); ++thread) {
    for (const uint32_t call : whole_.threads[thread]) thread_of_[call] = thread;
  }
  for (const Footstep& step : lifted.draft.footsteps) {
    if (step.place != kNowhere) failure_ = step.track;
  }
  failure_ = order_.empty() ? 0 : moment_of_[failure_];
}

// The thread of this moment, and others that took a step shortly before it.
Items Excerpts::pick_threads(size_t moment, size_t count) {
  const std::vector<Footstep>& steps = lifted_.draft.footsteps;
  Items threads = {thread_of_[order_[moment]]};
  const double eagerness = 1.0 / static_cast<double>(1U << random_.below(5));
  const auto consider = [&](uint32_t thread, double chance) {
    const bool is_new = std::ranges::count(threads, thread) == 0;
    if (threads.size() < count && is_new && random_.chance(chance)) threads.push_back(thread);
  };
  auto step = std::find_if(steps.rbegin(), steps.rend(), [&](const Footstep& one) {
    return one.track == order_[moment] && one.place != kNowhere;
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

// A lost update shows only in the state that it leaves.
void Excerpts::observe(Scenario& scenario) const {
  std::set<uint32_t> objects;
  for (const std::vector<Call>& thread : scenario.threads) {
    for (const Call& call : thread) {
      if (objects.size() < kMostObservedObjects && call.object < scenario.objects.size())
        objects.insert(call.object);
    }
  }
  for (uint32_t index = 0; index < model_.operations.size(); ++index) {
    const Operation& operation = model_.operations[index];
    const bool observes = operation.is_const && operation.required == 0 && operation.observes();
    if (!observes && operation.kind != OperationKind::Invariant) continue;
    for (const uint32_t object : objects) scenario.suffix.push_back({index, object, {}});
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
    Draft draft = rearranged(model_, lifted_.draft, excerpt);
    if (observes) observe(draft.scenario);
    if (is_easily_judged(draft.scenario, lifted_.owns_threads)) return draft;
    Items& longest = *std::ranges::max_element(excerpt.threads, {}, &Items::size);
    if (longest.size() == 1) return {};
    longest.erase(from_start ? longest.end() - 1 : longest.begin());
  }
}

}  // namespace heddle
