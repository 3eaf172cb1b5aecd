#include "report/timeline.h"

#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "explore/names.h"
#include "report/comparison.h"
#include "report/diagnose.h"
#include "report/fault_event.h"
#include "report/interleaving.h"
#include "report/selection.h"
#include "report/wait_graph.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// With Extent::ManyEvents: so many of the last events, and so many on either side of each main one.
constexpr uint64_t kLastEvents = 250'000;
constexpr uint64_t kSurroundingEvents = 500;
constexpr uint32_t kFewPreemptions = 8;
constexpr uint64_t kMostEventsToNeighbour = 2000;

class StringTable {
 public:
  explicit StringTable(std::vector<std::string>& texts) : texts_(texts) { index_of(""); }

  int64_t index_of(const std::string& text) {
    const auto [entry, is_new] = indices_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return entry->second;
  }

 private:
  llvm::StringMap<int64_t> indices_;
  std::vector<std::string>& texts_;
};

// The row number of each event, and one more for the end.
std::vector<int64_t> row_numbers(const Trace& trace) {
  std::vector<int64_t> numbers;
  int64_t next = 0;
  for (const Event& event : trace.events) {
    if (numbers.size() == trace.gap_at) next += static_cast<int64_t>(trace.dropped);
    numbers.push_back(event.kind == EventKind::Compare ? next : next++);
  }
  numbers.push_back(next);
  return numbers;
}

// One of the two executions.
struct Side {
  const Finding& finding;
  const EventNames& names;
  std::vector<int64_t> numbers = row_numbers(finding.execution->trace);
  std::map<uint64_t, uint64_t> main_events = {};  // Each with TimelineRow::more_rounds.
  ComparedEvents compared = {};
  const Side* other = nullptr;
  std::optional<uint64_t> fault = std::nullopt;

  void add_main(const std::vector<SelectedEvent>& selection) {
    uint64_t* rounds = nullptr;
    for (const SelectedEvent& selected : selection) {
      if (selected.loops > 0 && selected.skipped == 0 && rounds != nullptr) *rounds = selected.loops;
      rounds = selected.loops > 0 ? nullptr : &main_events[selected.event];
    }
  }
};

class TimelineBuilder {
 public:
  TimelineBuilder(const Side& side, StringTable& strings)
      : side_(side),
        finding_(side.finding),
        execution_(*finding_.execution),
        events_(execution_.trace.events),
        names_(side.names),
        strings_(strings),
        ending_(ending_of(finding_, execution_, names_)) {
    for (const Choice& choice : execution_.outcome.choices) {
      if (choice.preempts != 0) preemptions_.insert(choice.step);
    }
  }

  Timeline build(Extent extent) {
    for (size_t id = 0; id < execution_.trace.threads.size(); ++id)
      timeline_.threads.push_back(names_.thread(static_cast<ThreadId>(id)));
    timeline_.events = side_.numbers.back();
    if (side_.fault) timeline_.fault = side_.numbers[*side_.fault];
    if (side_.compared.first_difference)
      timeline_.first_difference = side_.numbers[*side_.compared.first_difference];
    for (uint64_t index = 0; index < events_.size(); ++index) {
      if (events_[index].kind != EventKind::Compare) add_event(index, extent);
    }
    if (ends_in_hang(execution_) && !ending_.empty()) {
      add_final_states();
    } else if (!side_.fault && !ending_.empty()) {
      add_failure(ending_.front());
    }
    return std::move(timeline_);
  }

 private:
  struct LastAccess {
    int64_t row = kNoRow;
    ThreadId thread = kNoThread;
  };
  struct ThreadSoFar {
    std::map<uint64_t, const Event*> locks;
    const Frame* frame = nullptr;  // Its last in the user's code.
    bool in_call = false;
  };

  bool is_kept(uint64_t index, Extent extent) const {
    if (extent == Extent::MainEvents) return false;
    const auto next = side_.main_events.lower_bound(index - std::min(index, kSurroundingEvents));
    return index + kLastEvents >= events_.size() ||
           (next != side_.main_events.end() && next->first <= index + kSurroundingEvents);
  }

  void add_event(uint64_t index, Extent extent) {
    const Event& event = events_[index];
    ThreadSoFar& thread = threads_[event.thread];
    if (is_lock(event.kind)) thread.locks[event.address] = &event;
    if (is_unlock(event.kind)) thread.locks.erase(event.address);
    const Frame& frame = names_.place(event).frame;
    if (!frame.file.empty()) thread.frame = &frame;
    const std::string call = call_text(finding_, execution_, event);
    if (!call.empty()) thread.in_call = event.kind == EventKind::CallBegin;

    TimelineRow row = {.number = side_.numbers[index], .thread = event.thread, .step = event.step};
    row.conflict = note_access(event, row.number);
    if (std::ranges::count(finding_.key_events, index) > 0) {
      row.flags |= TimelineRow::kKey;
      if (last_key_row_ != kNoRow) row.conflict = last_key_row_;
      last_key_row_ = row.number;
    }
    if (preemptions_.erase(event.step) > 0)
      row.flags |=
          TimelineRow::kPreempts | (finding_.preemptions <= kFewPreemptions ? TimelineRow::kMain : 0);
    if (const auto main = side_.main_events.find(index); main != side_.main_events.end()) {
      row.flags |= TimelineRow::kMain;
      row.more_rounds = static_cast<int64_t>(main->second);
    }
    if ((row.flags & TimelineRow::kMain) == 0 && !is_kept(index, extent)) return;

    if (!call.empty()) row.flags |= TimelineRow::kCall;
    if (call.empty() && thread.in_call) row.flags |= TimelineRow::kInCall;
    if (frame.file.empty()) row.flags |= TimelineRow::kNearby;
    if (index == side_.fault && !ending_.empty()) {
      row.flags |= TimelineRow::kFailure;
      return add_row(row, ending_.front().text, frame, {});
    }
    if (side_.other != nullptr && side_.compared.counterparts[index] != ComparedEvents::kNoCounterpart)
      row.counterpart = side_.other->numbers[side_.compared.counterparts[index]];
    add_row(row, call.empty() ? names_.text(event) : call,
            frame.file.empty() ? nearby_frame(index, row) : frame, lock_names(thread));
  }

  // Where the thread goes next if this event starts something, and otherwise where it has been.
  const Frame& nearby_frame(uint64_t index, const TimelineRow& row) {
    const Event& event = events_[index];
    const bool starts = event.kind == EventKind::CallBegin || event.kind == EventKind::Start ||
                        (row.flags & TimelineRow::kPreempts) != 0;
    const uint64_t end = starts ? std::min<uint64_t>(events_.size(), index + kMostEventsToNeighbour) : 0;
    for (uint64_t next = index + 1; next < end; ++next) {
      if (events_[next].thread == event.thread && !names_.place(events_[next]).frame.file.empty())
        return names_.place(events_[next]).frame;
    }
    const Frame* last = threads_[event.thread].frame;
    return last == nullptr ? names_.place(event).frame : *last;
  }

  std::vector<std::string> lock_names(const ThreadSoFar& thread) const {
    std::vector<std::string> held;
    for (const auto& [address, lock] : thread.locks) {
      const std::string name = names_.object(*lock);
      held.push_back(name.empty() ? kUnnamedLock : name);
    }
    return held;
  }

  // Returns the last access of another thread that this one conflicts with.
  int64_t note_access(const Event& event, int64_t number) {
    if (!is_access(event.kind)) return kNoRow;
    auto& [read, write] = accesses_[event.address];
    int64_t row = write.thread != event.thread ? write.row : kNoRow;
    if (is_write(event.kind) && read.thread != event.thread && read.row > write.row) row = read.row;
    (is_write(event.kind) ? write : read) = {number, event.thread};
    return row;
  }

  void add_ending_row(TimelineRow row, const std::string& text, const Frame& frame,
                      const std::vector<std::string>& locks) {
    const Frame* last = threads_[static_cast<ThreadId>(row.thread)].frame;
    const bool is_nearby = frame.file.empty() && last != nullptr;
    row.step = execution_.outcome.steps;
    row.flags |= TimelineRow::kMain | (is_nearby ? TimelineRow::kNearby : 0);
    if (timeline_.fault == kNoRow) timeline_.fault = row.number;
    add_row(row, text, is_nearby ? *last : frame, locks);
  }

  void add_failure(const Row& failure) {
    if (failure.thread >= timeline_.threads.size()) return;
    add_ending_row({.number = timeline_.events,
                    .thread = failure.thread,
                    .flags = TimelineRow::kFailure,
                    .conflict = finding_.kind == FindingKind::MemoryError ? last_key_row_ : kNoRow},
                   failure.text, failure.frame, lock_names(threads_[failure.thread]));
  }

  void add_final_states() {
    const std::vector<ThreadId> order = threads_of_hang(execution_.trace);
    const std::vector<ThreadId> culprits = culprits_of_hang(execution_.trace);
    const auto number_of = [&](ThreadId id) {
      const auto at = std::ranges::find(order, id);
      return at == order.end() ? kNoRow : timeline_.events + (at - order.begin());
    };
    for (const ThreadId id : order) {
      const ThreadReport& thread = execution_.trace.threads[id];
      const bool is_culprit = std::ranges::count(culprits, id) > 0;
      add_ending_row({.number = number_of(id),
                      .thread = id,
                      .flags = TimelineRow::kFinalState | (is_culprit ? TimelineRow::kFailure : 0),
                      .awaited = thread.state == ThreadState::Blocked ? number_of(thread.holder) : kNoRow},
                     final_state_text(id, execution_, names_),
                     place_of(thread.stack, *execution_.sites).frame, names_.held_locks(id));
    }
  }

  void add_row(TimelineRow row, const std::string& text, const Frame& frame,
               const std::vector<std::string>& locks) {
    const auto [source, is_new] = sources_.try_emplace({frame.file, frame.function});
    if (is_new)
      source->second = {strings_.index_of(display_path(frame.file)),
                        strings_.index_of(short_name(frame.function))};
    std::tie(row.file, row.function) = source->second;
    row.line = frame.line;
    row.text = strings_.index_of(text);
    row.locks = strings_.index_of(join(locks, ", "));
    timeline_.rows.push_back(row);
  }

  const Side& side_;
  const Finding& finding_;
  const Execution& execution_;
  const std::vector<Event>& events_;
  const EventNames& names_;
  StringTable& strings_;
  std::vector<Row> ending_;
  Timeline timeline_;
  std::set<uint32_t> preemptions_;
  std::map<ThreadId, ThreadSoFar> threads_;
  std::map<std::pair<std::string, std::string>, std::pair<int64_t, int64_t>> sources_;
  std::unordered_map<uint64_t, std::pair<LastAccess, LastAccess>> accesses_;
  int64_t last_key_row_ = kNoRow;
};

// The passing execution has no fault to select events by. It shows what it did from the first difference on,
// and what became of the failing one's main events.
void compare_sides(Side& failing, Side& passing) {
  Comparison comparison = compare_executions(*failing.finding.execution, *passing.finding.execution);
  failing.compared = std::move(comparison.failing);
  passing.compared = std::move(comparison.passing);
  failing.other = &passing;
  passing.other = &failing;
  for (const auto& [event, rounds] : failing.main_events) {
    const uint32_t counterpart = failing.compared.counterparts[event];
    if (counterpart != ComparedEvents::kNoCounterpart &&
        (event != failing.fault || !is_expectation(failing.finding)))
      passing.main_events.try_emplace(counterpart);
  }
  const std::optional<uint64_t> difference = passing.compared.first_difference;
  passing.add_main(difference ? select_events_from(*difference, passing.finding, passing.names)
                              : select_events(passing.finding, passing.names));
  for (Side* side : {&failing, &passing}) {
    if (side->compared.first_difference &&
        *side->compared.first_difference < side->compared.counterparts.size())
      side->main_events.try_emplace(*side->compared.first_difference);
  }
}

}  // namespace

Timelines timelines_of(const Finding& finding, const EventNames& names, Extent extent) {
  Timelines timelines;
  StringTable strings(timelines.strings);
  Side failing = {.finding = finding, .names = names, .fault = fault_event(finding, names.places())};
  failing.add_main(select_events(finding, names));
  if (failing.fault) failing.main_events.try_emplace(*failing.fault);
  if (!finding.passing) {
    timelines.failing = TimelineBuilder(failing, strings).build(extent);
    return timelines;
  }
  Finding without_fault;
  without_fault.execution = finding.passing;
  without_fault.setup = finding.setup;
  without_fault.call_texts = finding.call_texts;
  without_fault.preemptions = count_preemptions(finding.passing->outcome.choices);
  const EventNames passing_names(*finding.passing, program_of(finding));
  Side passing = {.finding = without_fault, .names = passing_names};
  compare_sides(failing, passing);
  timelines.failing = TimelineBuilder(failing, strings).build(extent);
  timelines.passing = TimelineBuilder(passing, strings).build(extent);
  return timelines;
}

}  // namespace heddle
