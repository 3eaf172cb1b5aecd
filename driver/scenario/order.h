// Which steps of a scenario are sure to come before which, and whether that is enough for what they use.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/scenario.h"

namespace heddle {

class StepOrder {
 public:
  // Keeps a reference to both.
  StepOrder(const ClassModel& model, const Scenario& scenario);

  // Null if there is no such step.
  const Step* find(StepId id) const { return id < places_.size() ? places_[id].step : nullptr; }
  uint32_t index_of(StepId id) const { return places_[id].index; }  // As in Outcome::calls.
  // The steps of other threads that this one waits for.
  std::vector<StepId> waits_of(const Step& step) const;
  bool precedes(StepId one, StepId other) const;
  // A step that can never start, since threads wait for each other; or else kNoStep.
  StepId stuck_step() const { return stuck_; }

 private:
  static constexpr uint32_t kMainThread = UINT32_MAX;

  struct Place {
    const Step* step = nullptr;
    uint32_t index = 0;
    uint32_t thread = kMainThread;
  };

  void follow_waits();

  const ClassModel& model_;
  const Scenario& scenario_;
  std::vector<Place> places_;  // By id.
  // Likewise, if any step waits: for each thread, the index of its first call that need not have ended.
  std::vector<std::vector<uint32_t>> clocks_;
  StepId stuck_ = kNoStep;
};

struct Flaw {
  StepId step;
  std::string reason;
};

// A valid scenario has no flaw: each step has an id of its own, and comes after those that it refers to.
std::optional<Flaw> flaw_of(const ClassModel& model, const Scenario& scenario);
// Of a valid one: a use of a resource that the Protocol forbids.
std::optional<Flaw> misuse_in(const ClassModel& model, const Scenario& scenario);

}  // namespace heddle
