// A scenario ends as a C++ scope does: what it has made and not ended is ended, the last made first. So no
// edit has to look after destructors.
#pragma once

#include <vector>

#include "scenario/scenario.h"

namespace heddle {

enum class Teardown : uint8_t { LeftOut, Made };

// Destructors, the calls that give handles back, a module's tear-down, and then the calls of the stand-ins.
std::vector<Step> teardown_of(const ClassModel& model, const Scenario& scenario);

// Indexed as Outcome::calls.
std::vector<Step> all_calls(const ClassModel& model, const Scenario& scenario);

}  // namespace heddle
