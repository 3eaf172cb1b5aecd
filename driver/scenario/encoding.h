// A scenario as the harness reads it.
#pragma once

#include "heddle/abi/protocol.h"
#include "scenario/scenario.h"

namespace heddle {

enum class Target : uint8_t { Class, Reference };

// The teardown ends the suffix. Throws Error if the scenario makes more than a harness can keep.
EncodedScenario encode(const ClassModel& model, const Scenario& scenario, Target target = Target::Class);

}  // namespace heddle
