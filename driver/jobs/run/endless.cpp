#include "jobs/run/endless.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "report/describe.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kLeastTracedEvents = 100'000;
constexpr size_t kExaminedEvents = 8192;
constexpr size_t kMostLocations = 64;
// A location that takes more values than these is a counter, and not a flag or a lock.
constexpr size_t kMostFlagValues = 8;
// About the rounds for which a spin loop that changes nothing is followed.
constexpr uint64_t kCountedSpinEvents = uint64_t{4} * kConfirmingIdleLimit;

bool may_be_part_of_spin(EventKind kind) {
  using enum EventKind;
  constexpr EventKind kWork[] = {Create, Start, Exit, Join, Allocate, Free, Throw, SystemCall};
  return std::ranges::count(kWork, kind) == 0;
}

bool writes_value(EventKind kind) {
  return kind == EventKind::Write || kind == EventKind::AtomicStore || kind == EventKind::AtomicUpdate;
}

class SpinReader {
 public:
  SpinReader(const Execution& execution, std::span<const Event> events) : execution_(execution) {
    for (const Event& event : events) {
      std::set<uint64_t>& values = values_[event.address];
      if (writes_value(event.kind)) values.insert(event.value);
    }
  }

  bool has_few_locations() const { return values_.size() <= kMostLocations; }

  // False if the event shows more than polling and counting.
  bool add(const Event& event) {
    Poller& thread = threads_[event.thread];
    if (!may_be_part_of_spin(event.kind)) return false;
    if (event.kind == EventKind::Lock || event.kind == EventKind::LockShared) thread.holds_lock = true;
    if (event.kind == EventKind::Unlock || event.kind == EventKind::UnlockShared) thread.holds_lock = false;
    if (values_[event.address].size() <= kMostFlagValues) {
      thread.polls |= is_poll(event, thread.holds_lock);
      return true;
    }
    // A counter is read only to be written back. Otherwise it may decide when the loop ends.
    if (writes_value(event.kind)) thread.counters_read.erase(event.address);
    return writes_value(event.kind) || thread.counters_read.insert(event.address).second;
  }

  bool every_thread_polls() const {
    return std::ranges::all_of(threads_, [](const auto& thread) { return thread.second.polls; });
  }

 private:
  struct Poller {
    bool polls = false;
    bool holds_lock = false;
    std::set<uint64_t> counters_read;
  };

  // A plain read without a lock may be of no more than a pointer to the counter, unless it has raced.
  bool is_poll(const Event& event, bool holds_lock) const {
    if (event.kind != EventKind::Read) {
      return event.kind == EventKind::AtomicLoad || event.kind == EventKind::AtomicUpdate ||
             event.kind == EventKind::TryLockFailed;
    }
    return holds_lock || std::ranges::binary_search(execution_.request.plan.points,
                                                    execution_.sites->site(event.site).identity);
  }

  const Execution& execution_;
  std::map<uint64_t, std::set<uint64_t>> values_;
  std::map<ThreadId, Poller> threads_;
};

}  // namespace

ExecutionPtr trace_counted_spin(Explorer& explorer, Request replay, uint64_t usual_events) {
  replay.plan.event_limit = std::max(kLeastTracedEvents, usual_events * 4);
  if (replay.plan.event_limit * kEndlessFactor > kCountedSpinEvents * 4) return nullptr;
  const ExecutionPtr execution = explorer.trace(std::move(replay));
  return ends_in_counted_spin(*execution) ? execution : nullptr;
}

bool ends_in_counted_spin(const Execution& execution) {
  const std::span<const Event> all = execution.trace.events;
  if (execution.outcome.limit != Limit::Events || all.size() < kExaminedEvents) return false;
  const std::span<const Event> events = all.last(kExaminedEvents);
  SpinReader reader(execution, events);
  return reader.has_few_locations() &&
         std::ranges::all_of(events, [&](const Event& event) { return reader.add(event); }) &&
         reader.every_thread_polls();
}

uint64_t events_to_be_endless(const Execution& execution) {
  return ends_in_counted_spin(execution) ? kCountedSpinEvents : kMaxEvents;
}

Response run_to_limit(Explorer& explorer, Request replay, uint64_t events) {
  replay.plan.event_limit = events;
  return explorer.spare_worker().run(replay);
}

bool passed_event_limit(const Response& response) {
  return std::ranges::count(response.outcomes, Limit::Events, &Outcome::limit) > 0;
}

Finding describe_endless(const ExecutionPtr& execution) {
  // It was traced only to a lower limit, which its own message names.
  const auto shown = std::make_shared<Execution>(*execution);
  shown->outcome.message =
      concat(ends_in_counted_spin(*execution) ? "still spinning after " : "still running after ",
             with_commas(events_to_be_endless(*execution)), " events");
  Finding finding = describe_failure(shown);
  finding.message = shown->outcome.message;
  finding.explanation.emplace_back("Under other schedules the program ends a hundred times sooner, or more.");
  return finding;
}

}  // namespace heddle
