// After Jalbert and Sen, "A trace simplification technique for effective debugging of concurrent programs"
// (FSE 2010), which moves one thread's interval up or down to its neighbour. Here a whole window of intervals
// is regrouped by thread at once, and the window shrinks as in delta debugging.
#include "explore/simplify.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "explore/explorer.h"

namespace heddle {
namespace {

constexpr uint64_t kLongestRegroupedTrace = 200'000;
constexpr uint64_t kSpareEvents = 20'000;

// Steps that one thread takes in a row.
struct Interval {
  ThreadId thread;
  uint32_t start;
  uint32_t steps;
  std::vector<Choice> values;  // Its other choices, with steps counted from its start.
};

std::vector<Interval> intervals_of(const Trace& trace, const Outcome& outcome) {
  std::vector<Interval> intervals = {{0, 1, 0, {}}};
  for (const Event& event : trace.events) {
    if (event.thread == intervals.back().thread || event.step < intervals.back().start) continue;
    intervals.back().steps = event.step - intervals.back().start;
    intervals.push_back({event.thread, event.step, 0, {}});
  }
  intervals.back().steps = std::max(outcome.steps + 1, intervals.back().start) - intervals.back().start;
  for (Choice choice : outcome.choices) {
    if (choice.kind == ChoiceKind::Thread || choice.step == 0) continue;
    Interval& interval = *(std::ranges::upper_bound(intervals, choice.step, {}, &Interval::start) - 1);
    choice.step -= interval.start;
    interval.values.push_back(choice);
  }
  return intervals;
}

std::vector<Choice> choices_of(const std::vector<Interval>& intervals) {
  std::vector<Choice> choices;
  uint32_t step = 1;
  ThreadId running = 0;
  for (const Interval& interval : intervals) {
    if (interval.steps == 0) continue;
    if (interval.thread != running) choices.push_back({step, 0, interval.thread, ChoiceKind::Thread, 0});
    for (const Choice& value : interval.values)
      choices.push_back({step + value.step, 0, value.value, value.kind, 0});
    running = interval.thread;
    step += interval.steps;
  }
  return choices;
}

// Each thread's intervals join its first one, or else its last. False if no thread has two.
bool regroup(std::span<Interval> window, bool to_first) {
  std::map<ThreadId, size_t> places;
  for (size_t index = 0; index < window.size(); ++index) {
    if (!to_first || !places.contains(window[index].thread)) places[window[index].thread] = index;
  }
  std::ranges::sort(window, {}, [&](const Interval& interval) {
    return std::pair(places[interval.thread], interval.start);
  });
  return places.size() < window.size();
}

class PreemptionCutter {
 public:
  PreemptionCutter(Worker& worker, Request replay, const StillShows& still_shows, uint32_t attempts)
      : worker_(worker), best_(std::move(replay)), still_shows_(still_shows), attempts_(attempts) {}

  Request cut() {
    // A changed schedule may run into an endless loop.
    const uint64_t event_limit = best_.plan.event_limit;
    try {
      best_.plan.event_limit = std::min(event_limit, worker_.run(best_).events * 4 + kSpareEvents);
      drop_tail();
      drop_weak_choices();
      if (count_preemptions(choices()) + count_weak_choices(choices()) > 1) sample_again();
      for (bool improved = true; improved;) {
        improved = regroup_windows();
        improved |= drop_single_choices(0);
      }
      // Without a preemption a thread may wait where it did not, or the reverse, which renumbers later steps.
      for (const int shift : {1, -1, 2, -2}) drop_single_choices(shift);
    } catch (const Stopped&) {
      attempts_ = 0;
    }
    best_.plan.event_limit = event_limit;
    return std::move(best_);
  }

 private:
  const std::vector<Choice>& choices() const { return best_.plan.choices; }

  // Keeps the choices as they were really made, if they are fewer and still show the fault.
  bool attempt(std::vector<Choice> candidate) {
    if (attempts_ == 0) return false;
    --attempts_;
    Response response = worker_.run(replay_of(best_, std::move(candidate)));
    if (response.outcomes.empty() || cost_of(response.outcomes.front().choices) >= cost_of(choices()) ||
        !still_shows_(response))
      return false;
    best_.plan.choices = std::move(response.outcomes.front().choices);
    return true;
  }

  // PCT makes few preemptions, so if it meets the same fault at all, that is a better start.
  void sample_again() {
    Request request = best_;
    request.plan.strategy = StrategyKind::Pct;
    request.plan.choices.clear();
    request.plan.stop_at_failure = false;
    request.plan.executions = attempts_;
    const Response response = worker_.run(request);
    const auto consider = [&](const auto& found) {
      if (cost_of(found.choices) < cost_of(choices())) attempt(found.choices);
    };
    std::ranges::for_each(response.outcomes, consider);
    std::ranges::for_each(response.races, consider);
    drop_tail();
  }

  void drop_tail() {
    for (size_t needed = 0; needed < choices().size() && attempts_ > 0;) {
      const size_t kept = needed == 0 ? 0 : (needed + choices().size()) / 2;
      if (!attempt({choices().begin(), choices().begin() + static_cast<ptrdiff_t>(kept)})) needed = kept + 1;
    }
  }

  // However long the schedule is, it has few of these.
  void drop_weak_choices() {
    for (size_t index = choices().size(); index-- > 0;) {
      if (index < choices().size() && choices()[index].kind == ChoiceKind::OlderStore)
        attempt(without_choice(index));
    }
  }

  std::vector<Choice> without_choice(size_t index) const {
    std::vector<Choice> candidate = choices();
    candidate.erase(candidate.begin() + static_cast<ptrdiff_t>(index));
    for (Choice& choice : candidate) choice.place = 0;
    return candidate;
  }

  bool drop_single_choices(int shift) {
    constexpr size_t kFewChoices = 24;
    bool improved = false;
    for (size_t index = choices().size() <= kFewChoices ? choices().size() : 0; index-- > 0;) {
      if (index >= choices().size()) continue;
      if (shift != 0 && (choices()[index].preempts == 0 || index + 1 == choices().size())) continue;
      std::vector<Choice> candidate = without_choice(index);
      for (Choice& choice : std::span(candidate).subspan(index)) choice.step += shift;
      if (!std::ranges::is_sorted(candidate, {}, &Choice::step)) continue;
      improved |= attempt(std::move(candidate));
    }
    return improved;
  }

  // None if there is nothing to gain, or if the trace is too long.
  std::vector<Interval> trace_intervals() {
    if (attempts_ == 0 || count_preemptions(choices()) == 0) return {};
    --attempts_;
    Request request = best_;
    request.plan.trace = true;
    request.plan.trace_limit = kLongestRegroupedTrace;
    const Response response = worker_.run(request);
    if (response.outcomes.empty() || response.trace.dropped > 0) return {};
    return intervals_of(response.trace, response.outcomes.front());
  }

  bool regroup_window(const std::vector<Interval>& intervals, size_t start, size_t width) {
    return std::ranges::any_of(std::array{true, false}, [&](bool to_first) {
      std::vector<Interval> candidate = intervals;
      return regroup(std::span(candidate).subspan(start, std::min(width, intervals.size() - start)),
                     to_first) &&
             attempt(choices_of(candidate));
    });
  }

  bool regroup_windows() {
    bool improved = false;
    std::vector<Interval> intervals = trace_intervals();
    // First keep whole threads out of the way: the defaults run them at the end, if at all.
    std::set<ThreadId, std::greater<>> threads;
    for (const Interval& interval : intervals) threads.insert(interval.thread);
    for (const ThreadId thread : threads) {
      if (threads.size() > attempts_ / 2 || thread == 0) break;
      std::vector<Interval> candidate = intervals;
      std::erase_if(candidate, [thread](const Interval& interval) { return interval.thread == thread; });
      if (!attempt(choices_of(candidate))) continue;
      improved = true;
      intervals = trace_intervals();
    }
    for (size_t width = intervals.size(); width >= 3; width = width > 6 ? width / 2 : width - 1) {
      for (size_t start = 0; start + 2 < intervals.size() && attempts_ > 0;) {
        if (regroup_window(intervals, start, width)) {
          improved = true;
          intervals = trace_intervals();
        } else {
          start += width > 6 ? width / 2 : 1;
        }
      }
    }
    return improved;
  }

  Worker& worker_;
  Request best_;
  const StillShows& still_shows_;
  uint32_t attempts_;
};

}  // namespace

Request cut_preemptions(Worker& worker, Request replay, const StillShows& still_shows, uint32_t attempts) {
  return PreemptionCutter(worker, std::move(replay), still_shows, attempts).cut();
}

}  // namespace heddle
