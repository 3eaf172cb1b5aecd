// Changes to a valid scenario that leave it valid.
#pragma once

#include <functional>

#include "scenario/scenario.h"

namespace heddle {

struct Position {
  static constexpr size_t kPrefix = SIZE_MAX - 1;
  static constexpr size_t kSuffix = SIZE_MAX;

  size_t thread = kPrefix;  // One past the last is a new thread.
  size_t index = SIZE_MAX;  // Past the end is at the end.
};

// After any change: drops the steps that use what is not made before them, the waits that cannot be met or
// say nothing, and the threads that are empty.
void repair(const ClassModel& model, Scenario& scenario);

// Returns its id, or kNoStep if it cannot stand there.
StepId insert_step(const ClassModel& model, Scenario& scenario, Position position, Step step);
// With the steps that use what they make.
void remove_steps(const ClassModel& model, Scenario& scenario,
                  const std::function<bool(const Step&)>& is_removed);
// The index counts without the step itself.
void move_step(const ClassModel& model, Scenario& scenario, StepId id, Position position);

// Drops the constructors of the prefix whose results nothing uses, but never that of the only object.
void drop_unused_objects(const ClassModel& model, Scenario& scenario);

// With the index of each step, plus 1, for its id. Scenarios that differ only in their ids are then equal.
Scenario renumbered(const ClassModel& model, Scenario scenario);

}  // namespace heddle
