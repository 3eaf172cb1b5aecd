#include "analysis/steps.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace heddle {
namespace {

constexpr size_t kMostSlicedEvents = 50'000;
constexpr size_t kMostBlocks = 96;

class Slicer {
 public:
  Slicer(const Goal& goal, const Recording& recording, const Steps& steps)
      : recording_(recording), steps_(steps), goal_events_(goal.events()) {}

  std::optional<Slice> run() {
    slice_.start = kNoTraceStep;
    for (const EventIndex event : goal_events_)
      slice_.start = std::min(slice_.start, steps_.of(opening_of(event)));
    begin_ = steps_[slice_.start].first;
    for (const EventIndex event : goal_events_) pending_.push_back(steps_.of(event));
    if (!close()) return std::nullopt;
    mark_shared();
    // If that is too fine, threads are interrupted only near the goal, and where they wait for each other.
    for (const bool coarse : {false, true}) {
      form_blocks(coarse);
      if (slice_.blocks.size() <= kMostBlocks) return std::move(slice_);
    }
    return std::nullopt;
  }

 private:
  // A thread can be held up only outside the locks that others need.
  EventIndex opening_of(EventIndex event) const {
    const std::span<const uint32_t> held = recording_.locks.held(event);
    return held.empty() ? event : recording_.locks.sections()[held.front()].begin;
  }

  void require(EventIndex event) {
    if (event != kNoEvent && event >= begin_ && event < recording_.events.size())
      pending_.push_back(steps_.of(event));
  }

  bool close() {
    // Sections that are open at the start must be able to end.
    for (const CriticalSection& section : recording_.locks.sections()) {
      if (section.begin >= begin_) break;
      if (section.end >= begin_) open_at_start_.emplace(section.lock, section.end);
    }
    size_t events = 0;
    while (!pending_.empty()) {
      const StepIndex step = pending_.back();
      pending_.pop_back();
      if (step == kNoTraceStep || step < slice_.start || !kept_.insert(step).second) continue;
      events += steps_[step].end - steps_[step].first;
      if (events > kMostSlicedEvents) return false;
      add_dependencies(steps_[step]);
    }
    return true;
  }

  void add_dependencies(const TraceStep& step) {
    pending_.push_back(step.previous);
    const auto& edges = recording_.order.edges();
    for (auto edge = std::ranges::lower_bound(edges, step.first, {}, &HappensBefore::Edge::to);
         edge != edges.end() && edge->to < step.end; ++edge) {
      require(edge->from);
    }
    for (const uint32_t section : recording_.locks.held(step.end - 1))
      require(recording_.locks.sections()[section].end);
    for (EventIndex index = step.first; index < step.end; ++index) {
      const Event& event = recording_.events[index];
      if (reads_memory(event.kind) && recording_.locations.is_contended(index)) require(writer_of(index));
      if (!takes_lock(event.kind)) continue;
      const auto [first, last] = open_at_start_.equal_range(event.address);
      for (auto open = first; open != last; ++open) require(open->second);
      if (index + 1 == step.end) require(section_from(index).end);
    }
  }

  const CriticalSection& section_from(EventIndex begin) const {
    return *std::ranges::lower_bound(recording_.locks.sections(), begin, {}, &CriticalSection::begin);
  }

  EventIndex writer_of(EventIndex read) const {
    const std::span<const EventIndex> events = recording_.locations.events_at(recording_.locations.of(read));
    for (auto event = std::ranges::lower_bound(events, read);
         event != events.begin() && *--event >= begin_;) {
      if (modifies(recording_.events[*event].kind)) return *event;
    }
    return kNoEvent;
  }

  // What more than one thread touches within the slice.
  void mark_shared() {
    std::unordered_map<LocationId, ThreadId> toucher;
    for (const StepIndex step : kept_) {
      for (EventIndex event = steps_[step].first; event < steps_[step].end; ++event) {
        const LocationId location = recording_.locations.of(event);
        if (location == kNowhere) continue;
        if (toucher.try_emplace(location, steps_[step].thread).first->second != steps_[step].thread)
          shared_.insert(location);
      }
    }
  }

  bool starts_block(StepIndex step, bool coarse) const {
    constexpr int kNearSteps = 6;
    bool near = !coarse;
    for (const EventIndex event : goal_events_) {
      const StepIndex goal = steps_.of(event);
      if (goal == step || goal == steps_[step].previous) return true;
      for (StepIndex back = goal, count = 0; back != kNoTraceStep && count < kNearSteps;
           back = steps_[back].previous, ++count) {
        near |= back == step;
      }
      near |= steps_.of(opening_of(event)) == step;
    }
    for (EventIndex index = steps_[step].first; index < steps_[step].end; ++index) {
      const EventKind kind = recording_.events[index].kind;
      if (kind == EventKind::Wake || kind == EventKind::Join || kind == EventKind::Acquire) return true;
      const bool contended = takes_lock(kind) || recording_.locations.is_contended(index);
      if (near && contended && shared_.contains(recording_.locations.of(index))) return true;
    }
    return false;
  }

  void form_blocks(bool coarse) {
    slice_.blocks.clear();
    std::map<ThreadId, size_t> open;
    for (const StepIndex step : kept_) {
      const auto [block, fresh] = open.try_emplace(steps_[step].thread);
      if (fresh || starts_block(step, coarse)) {
        block->second = slice_.blocks.size();
        slice_.blocks.emplace_back();
      }
      slice_.blocks[block->second].push_back(step);
    }
  }

  const Recording& recording_;
  const Steps& steps_;
  std::vector<EventIndex> goal_events_;
  Slice slice_;
  EventIndex begin_ = 0;
  std::multimap<uint64_t, EventIndex> open_at_start_;
  std::vector<StepIndex> pending_;
  std::set<StepIndex> kept_;
  std::set<LocationId> shared_;
};

}  // namespace

Steps::Steps(Events events) {
  std::vector<StepIndex> latest;
  step_of_.reserve(events.size());
  for (EventIndex index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (index == 0 || event.step != events[index - 1].step || event.thread != events[index - 1].thread) {
      if (event.thread >= latest.size()) latest.resize(event.thread + 1, kNoTraceStep);
      steps_.push_back({index, index, event.thread, latest[event.thread]});
      latest[event.thread] = static_cast<StepIndex>(steps_.size() - 1);
    }
    steps_.back().end = index + 1;
    step_of_.push_back(static_cast<StepIndex>(steps_.size() - 1));
  }
}

std::optional<Slice> slice_for(const Goal& goal, const Recording& recording, const Steps& steps) {
  return Slicer(goal, recording, steps).run();
}

}  // namespace heddle
