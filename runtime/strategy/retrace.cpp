// Follows what is left of a trace once threads or calls have been removed: the guided execution of Xu, Lei
// and Carver, "Using delta debugging to minimize stress tests for concurrent data structures" (ICST 2017).
//
// Where a thread departs from the trace, it skips ahead to its operation if that comes soon, and otherwise
// the operation is added. The paper looks ahead in the whole trace and times out on a thread that cannot go
// on. Here each call has its own track, so no departure outlasts its call, and a blocked thread is simply
// passed over. A thread without a track runs only when no other can. Executions after the first take random
// detours.
#include <algorithm>

#include "strategy/strategies.h"
#include "world/sites.h"
#include "world/sync.h"

namespace heddle::rt {
namespace {

constexpr uint32_t kLookAhead = 16;
constexpr uint32_t kOffTrack = UINT32_MAX;

class Retrace final : public Strategy {
 public:
  explicit Retrace(const Plan& plan) : past_steps_(plan.past_steps), random_(plan.seed) {
    for (uint32_t index = 0; index < past_steps_.size(); ++index) {
      const PastStep& past_step = past_steps_[index];
      if (past_step.track >= tracks_.size()) tracks_.resize(past_step.track + 1);
      tracks_[past_step.track].past_steps.push_back(index);
      lasting_disturbances_ |= past_step.disturbances & disturbance(ChoiceKind::Reuse);
      if ((past_step.disturbances & disturbance(ChoiceKind::OlderStore)) != 0)
        older_stores_ = OlderStores::Picked;
    }
  }

  bool begin() override {
    for (Track& track : tracks_) track.next = 0;
    disturbances_ = lasting_disturbances_;
    detour_steps_ = 0;
    detours_ = length_ == 0 ? 0 : 1U << random_.below(6);
    return true;
  }

  StrategyNeeds needs() override {
    return {.picker = this, .sees_setup = true, .older_stores = older_stores_};
  }

  ThreadId pick_thread(const Candidates& candidates) override {
    ThreadId chosen = detour(candidates);
    if (chosen == kNoThread) chosen = earliest(candidates);
    disturbances_ = lasting_disturbances_;
    if (const Position position = locate(threads[chosen]); position.matches) {
      track_of(threads[chosen])->next += position.skipped + 1;
      disturbances_ |= past_steps_[position.past_step].disturbances;
    }
    return chosen;
  }

  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    if (detours_ > 0 && random_.one_in(kind == ChoiceKind::Waiter ? 2 : 16)) return random_.below(options);
    if (kind == ChoiceKind::Waiter) return earliest_waiter(options);
    if ((disturbances_ & disturbance(kind)) == 0) return 0;
    // A past step does not say how far back its operation went.
    return kind == ChoiceKind::OlderStore ? 1 + random_.below(options - 1) : 1;
  }

  void end() override { length_ = run.steps + 1; }

 private:
  struct Track {
    std::vector<uint32_t> past_steps;
    uint32_t next = 0;
  };

  // Where in the trace a thread's pending operation belongs.
  struct Position {
    uint32_t past_step = kOffTrack;
    uint32_t skipped = 0;
    bool matches = false;
  };

  Track* track_of(const Thread& thread) {
    const uint32_t index = settings.scenario != nullptr ? static_cast<uint32_t>(thread.call) : thread.id;
    return index < tracks_.size() && !tracks_[index].past_steps.empty() ? &tracks_[index] : nullptr;
  }

  Position locate(const Thread& thread) {
    const Track* track = track_of(thread);
    // A scenario's thread has to start before its first call is known.
    if (track == nullptr) return {settings.scenario != nullptr && thread.just_started ? 0 : kOffTrack};
    const std::span<const uint32_t> rest = std::span(track->past_steps).subspan(track->next);
    if (rest.empty()) return {track->past_steps.back()};
    if (past_steps_[rest.front()].place == 0) return {rest.front(), 0, true};
    const uint32_t place = place_of(thread.pending.site);
    for (uint32_t ahead = 0; ahead < std::min<size_t>(rest.size(), kLookAhead) && place != 0; ++ahead) {
      if (past_steps_[rest[ahead]].place == place) return {rest[ahead], ahead, true};
    }
    return {rest.front()};
  }

  // The thread itself, or the holder of the lock that it waits for, or none.
  static ThreadId runner_for(const Thread& thread, bool on_track, const Candidates& candidates) {
    if ((on_track ? candidates.enabled : candidates.preferred).contains(thread.id)) return thread.id;
    if (thread.pending.kind != EventKind::Lock || candidates.enabled.contains(thread.id)) return kNoThread;
    const ThreadId holder = sync_at(pointer_to<void>(thread.pending.address)).releaser;
    return holder != kNoThread && candidates.preferred.contains(holder) ? holder : kNoThread;
  }

  ThreadId earliest(const Candidates& candidates) {
    ThreadId chosen = candidates.by_default;
    uint32_t first = kOffTrack;
    for (const Thread& thread : std::span(threads, run.slots_used)) {
      const Position position = thread.finished ? Position() : locate(thread);
      if (position.past_step >= first) continue;
      const ThreadId runner = runner_for(thread, position.matches, candidates);
      if (runner == kNoThread) continue;
      chosen = runner;
      first = position.past_step;
    }
    return chosen;
  }

  uint32_t earliest_waiter(uint32_t waiters) {
    if (self().pending.address == 0) return 0;
    uint32_t chosen = 0;
    uint32_t first = kOffTrack;
    const Thread* waiter = sync_at(pointer_to<void>(self().pending.address)).first_waiter;
    for (uint32_t rank = 0; rank < waiters && waiter != nullptr; ++rank, waiter = waiter->next_waiter) {
      const uint32_t past_step = locate(*waiter).past_step;
      if (past_step < first) chosen = rank;
      first = std::min(first, past_step);
    }
    return chosen;
  }

  // Lets a thread get ahead of the trace for a few steps.
  ThreadId detour(const Candidates& candidates) {
    if (detours_ > 0 && random_.below(length_) < detours_) {
      uint32_t eligible = 0;
      candidates.preferred.for_each([&](ThreadId id) {
        const bool may_lead = settings.scenario != nullptr || track_of(threads[id]) != nullptr;
        if (may_lead && random_.below(++eligible) == 0) leader_ = id;
      });
      detour_steps_ = eligible == 0 ? 0 : 1 + random_.below(1U << random_.below(6));
    }
    if (detour_steps_ == 0 || !candidates.preferred.contains(leader_)) return kNoThread;
    --detour_steps_;
    return leader_;
  }

  const std::vector<PastStep>& past_steps_;
  std::vector<Track> tracks_;
  Random random_;
  OlderStores older_stores_ = OlderStores::None;
  uint8_t lasting_disturbances_ = 0;
  uint8_t disturbances_ = 0;  // Those of the running thread's last past step.
  uint32_t length_ = 0;       // Of the last execution.
  uint32_t detours_ = 0;      // How many this execution takes, on average.
  uint32_t detour_steps_ = 0;
  ThreadId leader_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_retrace(const Plan& plan) { return std::make_unique<Retrace>(plan); }

}  // namespace heddle::rt
