// Steers through a wished-for order of operations, such as a solver's model or the trace of a larger test.
//
// The thread of the next waypoint runs until it has performed an operation at that place. While it cannot,
// the others run, first of all the one that it waits for. Executions after the first take a few random turns.
#include "schedule/stuck.h"
#include "strategy/strategies.h"
#include "world/sites.h"

namespace heddle::rt {
namespace {

// A guided thread may spin for this long before the others get a turn.
constexpr uint32_t kGuidedRepeats = 64;

class Guided final : public Strategy {
 public:
  explicit Guided(const Plan& plan)
      : waypoints_(plan.waypoints), sees_setup_(plan.untraced_calls == 0), random_(plan.seed) {}

  bool begin() override {
    next_ = spins_ = steps_of_others_ = 0;
    return true;
  }

  StrategyNeeds needs() override {
    return {.picker = this, .sees_setup = sees_setup_, .older_stores = OlderStores::None};
  }

  ThreadId pick_thread(const Candidates& candidates) override {
    if (strays() && random_.below(length_) < 2) {
      return candidates.preferred.nth(random_.below(candidates.preferred.count()));
    }
    for (; next_ < waypoints_.size() && has_finished(waypoints_[next_].thread); ++next_) miss_waypoint();
    if (next_ == waypoints_.size()) return candidates.by_default;

    const Waypoint& waypoint = waypoints_[next_];
    if (waypoint.thread >= run.slots_used) return candidates.by_default;
    const Thread& wanted = threads[waypoint.thread];
    if (!candidates.enabled.contains(wanted.id)) return unblocker_of(wanted, candidates);
    const bool spins = wanted.spin.repeats > kGuidedRepeats && !candidates.preferred.contains(wanted.id);
    if (spins || steps_of_others_ > 0) return other_than(wanted, candidates);
    if (waypoint.place == 0 || waypoint.place == place_of(wanted.pending.site)) {
      ++next_;
      spins_ = 0;
    }
    return wanted.id;
  }

  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    return strays() && (kind == ChoiceKind::Waiter || random_.one_in(16)) ? random_.below(options) : 0;
  }

  void end() override {
    if (next_ < waypoints_.size()) miss_waypoint();
    length_ = run.steps + 1;
  }

  void report(Response& response) override { response.divergence = divergence_; }

 private:
  bool strays() const { return length_ != 0; }
  static bool has_finished(ThreadId thread) { return thread < run.slots_used && threads[thread].finished; }

  void miss_waypoint() {
    if (!strays() && !divergence_.diverged)
      divergence_ = {true, next_, run.steps, self().id, self().pending.site};
  }

  // For ever more steps, since any change makes it look as if the spin had ended.
  ThreadId other_than(const Thread& spinning, const Candidates& candidates) {
    if (steps_of_others_ == 0) steps_of_others_ = 1U << std::min(spins_++, 20U);
    --steps_of_others_;
    ThreadSet others = candidates.preferred;
    others.remove(spinning.id);
    if (others.empty()) steps_of_others_ = 0;
    return others.empty() ? candidates.by_default : others.from(candidates.current.id);
  }

  static ThreadId unblocker_of(const Thread& blocked, const Candidates& candidates) {
    const ThreadId awaited = awaited_by(blocked);
    return candidates.preferred.contains(awaited) ? awaited : candidates.by_default;
  }

  const std::vector<Waypoint>& waypoints_;
  bool sees_setup_;
  Random random_;
  uint32_t next_ = 0;
  uint32_t spins_ = 0;  // Of the next waypoint's thread.
  uint32_t steps_of_others_ = 0;
  uint32_t length_ = 0;
  Divergence divergence_;
};

}  // namespace

std::unique_ptr<Strategy> make_guided(const Plan& plan) { return std::make_unique<Guided>(plan); }

}  // namespace heddle::rt
