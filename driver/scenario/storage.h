// Scenarios as text for files to keep.
#pragma once

#include <string>
#include <string_view>

#include "scenario/scenario.h"

namespace heddle {

// One line for each step. It names operations by signature, so it outlives a rebuild or a change of the
// class.
std::string store_scenario(const ClassModel& model, const Scenario& scenario);
// Throws Error if the text is damaged, or names what this model lacks.
Scenario load_scenario(const ClassModel& model, std::string_view stored);

}  // namespace heddle
