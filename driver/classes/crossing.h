// A callback that an object keeps, and calls while it holds its lock, cannot call that object: this fails
// serially, and is the caller's fault. But with two objects whose callbacks call each other, it takes two
// threads to deadlock.
#pragma once

#include <optional>

#include "scenario/scenario.h"

namespace heddle {

// Two copies of `state`, whose callbacks call the other copy, and a thread for each that makes `call`.
// Nothing unless the state has one object.
std::optional<Scenario> with_crossed_callbacks(const ClassModel& model, const Scenario& state, const Step& call);

}  // namespace heddle
