// How every generated test starts.
#pragma once

#include <vector>

#include "scenario/scenario.h"

namespace heddle {

// These constructors, and then the steps without which other calls fail.
Scenario starting_scenario(const ClassModel& model, const std::vector<Step>& constructors);

}  // namespace heddle
