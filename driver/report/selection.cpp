// Events are dropped in three passes: those that no other thread can notice, the repeats of loops and of
// library code, and then, if too many are left, those that have least to do with the finding.
#include "report/selection.h"

#include <algorithm>
#include <set>

#include "report/describe.h"
#include "report/fault_event.h"
#include "report/interleaving.h"
#include "report/sharing.h"

namespace heddle {
namespace {

constexpr size_t kFewRows = 28;  // So few are all shown.
constexpr size_t kMostRows = 36;
constexpr size_t kLongestLoop = 12;

// How much a row has to do with the finding.
enum Weight : uint8_t {
  kNone = 0,
  kFiller = 10,
  kSameObject = 40,
  kAtPreemption = 60,
  kLastOfThread = 70,
  kCall = 90,
  kKey = 100
};

struct Entry : SelectedEvent {
  uint8_t weight = kNone;
  size_t rank = 0;  // Its place among the entries, before the light ones were dropped.
};

class Selection {
 public:
  Selection(const Finding& finding, const EventNames& names)
      : finding_(finding),
        execution_(*finding.execution),
        events_(execution_.trace.events),
        names_(names),
        keys_(finding.key_events.begin(), finding.key_events.end()),
        expectation_(expectation_events(finding, names.places())) {}

  std::vector<SelectedEvent> short_list() {
    const auto [begin, end] = span();
    collect(begin, begin, end);
    fold_loops();
    if (entries_.size() > kFewRows) {
      weigh();
      keep_heaviest();
    }
    return {entries_.begin(), entries_.end()};
  }

  // Up to the end of the phase that it lies in.
  std::vector<SelectedEvent> list_from(uint64_t first) {
    const std::vector<uint64_t> starts = phase_starts();
    const auto next = std::ranges::upper_bound(starts, first);
    collect(next == starts.begin() ? 0 : *(next - 1), first, next == starts.end() ? events_.size() : *next);
    fold_loops();
    entries_.resize(std::min(entries_.size(), kFewRows));
    return {entries_.begin(), entries_.end()};
  }

 private:
  bool is_key(uint64_t event) const { return keys_.contains(event) || names_.is_weak(events_[event]); }

  // Where the main thread, having been alone, starts a thread: in a test suite, once for each test.
  std::vector<uint64_t> phase_starts() const {
    std::vector<uint64_t> starts;
    int64_t unjoined = 0;
    for (uint64_t index = 0; index < events_.size(); ++index) {
      if (events_[index].kind == EventKind::Create && unjoined++ == 0) starts.push_back(index);
      if (events_[index].kind == EventKind::Join) --unjoined;
    }
    return starts;
  }

  // The phases in which something was chosen, and what follows. A race has been shown once its second access
  // has.
  std::pair<uint64_t, uint64_t> span() const {
    const std::vector<uint64_t> starts = phase_starts();
    const std::vector<Choice>& choices = execution_.outcome.choices;
    const bool is_program = execution_.outcome.calls.empty();
    uint64_t begin = starts.empty() ? 0 : starts.front();
    uint64_t end = events_.size();
    if (is_program && !choices.empty()) {
      const auto after_first =
          std::ranges::upper_bound(starts, first_event_of(choices.front().step, execution_.trace));
      const auto after_last =
          std::ranges::upper_bound(starts, first_event_of(choices.back().step, execution_.trace));
      if (after_first != starts.begin()) begin = *(after_first - 1);
      // A framework runs the other tests before it exits.
      if (after_last != starts.end() && execution_.outcome.ending == Ending::Exit) end = *after_last;
    }
    if (expectation_) return {std::min(begin, expectation_->failure), expectation_->failure};
    if (keys_.empty()) return {begin, end};
    return {std::min(begin, *keys_.begin()),
            finding_.kind == FindingKind::DataRace ? *keys_.rbegin() + 1 : events_.size()};
  }

  // Sharing is judged from `phase_start` on.
  void collect(uint64_t phase_start, uint64_t begin, uint64_t end) {
    is_shared_ = find_shared_events(execution_.trace, phase_start);
    std::set<ThreadId> in_hidden_call;
    for (uint64_t index = begin; index < end; ++index) {
      const Event& event = events_[index];
      if (event.kind == EventKind::CallBegin && is_hidden_call(event)) in_hidden_call.insert(event.thread);
      if (event.kind == EventKind::CallEnd) in_hidden_call.erase(event.thread);
      if (is_key(index) ||
          (!in_hidden_call.contains(event.thread) && matters(event) && !is_more_of_library_call(index)))
        entries_.push_back({{index}});
      if (is_key(index)) drop_library_call_before_key();
    }
  }

  // One of the prefix, or one without a text, such as a destructor; unless the execution ended in it.
  bool is_hidden_call(const Event& event) const {
    const std::vector<CallResult>& calls = execution_.outcome.calls;
    if (event.value < calls.size() && calls[event.value].status == CallStatus::Unfinished) return false;
    const bool is_in_setup =
        event.value < execution_.request.scenario.prefix.size() && !finding_.setup.empty();
    return is_in_setup || (!finding_.call_texts.empty() && call_text(finding_, execution_, event).empty());
  }

  bool matters(const Event& event) const {
    if (is_call(event.kind)) return !call_text(finding_, execution_, event).empty() && !is_hidden_call(event);
    if (event.kind == EventKind::Throw) return finding_.kind == FindingKind::Exception;
    const bool always =
        event.kind == EventKind::Wait || event.kind == EventKind::Wake || event.kind == EventKind::Notify ||
        event.kind == EventKind::TimeOut || event.kind == EventKind::Fence ||
        (event.kind == EventKind::SystemCall && event.previous != 0) || names_.ends_early(event);
    const uint64_t index = index_in(execution_.trace, event);
    if (!always && !is_shared_[index]) return false;
    if (expectation_ && index >= expectation_->message_start) return false;
    // Starting and joining a std::thread are the library's own business.
    const Place& place = names_.place(event);
    return !place.frame.function.empty() && !place.library_call.starts_with("std::thread::");
  }

  bool in_one_library_call(const Event& one, const Event& other) const {
    const Place& first = names_.place(one);
    const Place& second = names_.place(other);
    return one.thread == other.thread && is_library_detail(one, first) && is_library_detail(other, second) &&
           first.library_call == second.library_call && first.frame == second.frame;
  }

  // One row stands for a run of accesses in one library call: its first write, or else its first read.
  bool is_more_of_library_call(uint64_t index) {
    if (entries_.empty() || !in_one_library_call(events_[entries_.back().event], events_[index]))
      return false;
    Entry& last = entries_.back();
    if (!is_key(last.event) && !is_write(events_[last.event].kind) && is_write(events_[index].kind))
      last.event = index;
    return true;
  }

  void drop_library_call_before_key() {
    if (entries_.size() < 2) return;
    const auto before = entries_.end() - 2;
    if (!is_key(before->event) && in_one_library_call(events_[before->event], events_[entries_.back().event]))
      entries_.erase(before);
  }

  bool repeats(size_t at, size_t earlier) const {
    const Event& one = events_[entries_[at].event];
    const Event& other = events_[entries_[earlier].event];
    return one.thread == other.thread && one.site == other.site && one.kind == other.kind &&
           one.address == other.address && one.value == other.value && !is_key(entries_[at].event);
  }

  void fold_loops() {
    std::vector<Entry> folded;
    for (size_t at = 0; at < entries_.size();) {
      size_t period = 1;
      size_t rounds = 0;
      for (; period <= kLongestLoop; ++period) {
        size_t length = 0;
        while (at + period + length < entries_.size() && repeats(at + period + length, at + length)) ++length;
        rounds = length / period;
        if (rounds >= 2) break;
      }
      if (rounds < 2) {
        folded.push_back(entries_[at++]);
        continue;
      }
      for (size_t offset = 0; offset < period; ++offset) folded.push_back(entries_[at + offset]);
      at += period * (rounds + 1);
      folded.push_back({{entries_[at - 1].event, rounds}});
    }
    entries_ = std::move(folded);
  }

  // Gives `weight` to the last `count` entries before `end` that pass the test, and notes their objects.
  void weigh_last(size_t end, size_t count, uint8_t weight, auto passes) {
    for (size_t at = end; at-- > 0 && count > 0;) {
      const Event& event = events_[entries_[at].event];
      if (!passes(event)) continue;
      raise(at, weight);
      if (entries_[at].loops == 0) --count;
    }
  }

  void raise(size_t at, uint8_t weight) {
    const Event& event = events_[entries_[at].event];
    entries_[at].weight = std::max(entries_[at].weight, weight);
    if (weight >= kAtPreemption && has_object(event.kind)) anchors_.emplace_back(at, event.address);
  }

  void weigh_ending() {
    const size_t end = entries_.size();
    const auto is_of = [](ThreadId id) { return [id](const Event& event) { return event.thread == id; }; };
    if (finding_.kind == FindingKind::DataRace) return;
    if (!is_hang(finding_.kind)) {
      const ThreadId failing =
          expectation_ ? events_[expectation_->failure].thread : execution_.outcome.thread;
      weigh_last(end, 8, kSameObject, is_of(failing));
      return weigh_last(end, 4, kLastOfThread, is_of(failing));
    }
    for (const ThreadId id : culprits_of_hang(execution_.trace)) {
      const ThreadReport& thread = execution_.trace.threads[id];
      weigh_last(end, thread.waits_in == EventKind::Wait ? 4 : 2, kLastOfThread, is_of(id));
      if (thread.state != ThreadState::Blocked || thread.waits_in == EventKind::Join) continue;
      weigh_last(end, 1, kCall,
                 [&](const Event& event) { return event.address == thread.waits_for && event.thread != id; });
    }
  }

  // What a thread did just before it was preempted, and just after. Only where these are few do they tell
  // much.
  void weigh_preemptions() {
    constexpr uint32_t kMostPreemptions = 4;
    if (count_preemptions(execution_.outcome.choices) > kMostPreemptions) return;
    for (const Choice& choice : execution_.outcome.choices) {
      if (choice.preempts == 0) continue;
      const uint64_t first = first_event_of(choice.step, execution_.trace);
      if (first == 0) continue;
      const auto is_preempted = [thread = events_[first - 1].thread](const Event& event) {
        return event.thread == thread;
      };
      const auto next = std::ranges::lower_bound(entries_, first, {}, &Entry::event);
      size_t at = static_cast<size_t>(next - entries_.begin());
      weigh_last(at, 3, kAtPreemption, is_preempted);
      for (size_t after = 0; at < entries_.size() && after < 3; ++at) {
        if (!is_preempted(events_[entries_[at].event])) continue;
        raise(at, kAtPreemption);
        ++after;
      }
    }
  }

  void weigh() {
    const auto calls = std::ranges::count_if(
        entries_, [&](const Entry& entry) { return is_call(events_[entry.event].kind); });
    for (size_t at = 0; at < entries_.size(); ++at) {
      const Event& event = events_[entries_[at].event];
      if (is_call(event.kind) && static_cast<size_t>(calls) < kFewRows) raise(at, kCall);
      if (!is_key(entries_[at].event)) continue;
      raise(at, kKey);
      weigh_last(at, 2, kSameObject, [&](const Event& other) { return other.thread == event.thread; });
    }
    weigh_ending();
    weigh_last(entries_.size(), 3, kLastOfThread,
               [&](const Event& event) { return names_.ends_early(event); });
    if (finding_.kind != FindingKind::DataRace && !(is_hang(finding_.kind) && !finding_.other_stacks.empty()))
      weigh_preemptions();
    // Who else changed what those rows touch.
    for (const auto& [at, address] : std::vector(anchors_)) {
      const ThreadId thread = events_[entries_[at].event].thread;
      weigh_last(at, 1, kSameObject, [&](const Event& event) {
        return event.address == address && event.thread != thread &&
               (is_write(event.kind) || event.kind == EventKind::Notify);
      });
    }
  }

  void keep_heaviest() {
    if (std::ranges::all_of(entries_, [](const Entry& entry) { return entry.weight == kNone; })) {
      weigh_last(entries_.size(), kFewRows / 2, kSameObject, [](const Event&) { return true; });
    }
    for (size_t at = 0; at < entries_.size(); ++at) {
      entries_[at].rank = at;
      // A gap of one row saves nothing.
      const bool is_between = at > 0 && at + 1 < entries_.size() && entries_[at - 1].weight > kFiller &&
                              entries_[at + 1].weight > kFiller;
      if (is_between) raise(at, kFiller);
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.weight == kNone; });
    std::ranges::sort(entries_, std::greater(),
                      [](const Entry& entry) { return std::pair(entry.weight, entry.rank); });
    entries_.resize(std::min(entries_.size(), kMostRows));
    std::ranges::sort(entries_, {}, &Entry::rank);
    for (size_t at = 0; at < entries_.size(); ++at) {
      entries_[at].skipped = entries_[at].rank - (at == 0 ? 0 : entries_[at - 1].rank + 1);
    }
  }

  const Finding& finding_;
  const Execution& execution_;
  const std::vector<Event>& events_;
  const EventNames& names_;
  std::set<uint64_t> keys_;
  std::optional<ExpectationEvents> expectation_;
  std::vector<bool> is_shared_;  // For each event.
  std::vector<Entry> entries_;
  std::vector<std::pair<size_t, uint64_t>> anchors_;  // Weighty entries and their objects.
};

}  // namespace

std::vector<SelectedEvent> select_events(const Finding& finding, const EventNames& names) {
  return Selection(finding, names).short_list();
}

std::vector<SelectedEvent> select_events_from(uint64_t first, const Finding& finding,
                                              const EventNames& names) {
  return Selection(finding, names).list_from(first);
}

}  // namespace heddle
