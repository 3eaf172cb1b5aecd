// Learns by running how a class may be used: what must come first, what ends an object or a handle, and what
// must be given back. Each question is a few serial calls, after Hopper's constraint learning (Chen and
// others, CCS 2023).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classes/serial_orders.h"
#include "config/class_options.h"
#include "scenario/scenario.h"

namespace heddle {

// Corrects the front end's guesses at Operation::protocol, and then applies --ends and --shares. `plan` gives
// the limits.
void learn_protocol(ClassModel& model, const ClassOptions& options, const Plan& plan, const Runner& runner);

// These constructors, and then the steps without which other calls fail. Tests start so.
Scenario starting_scenario(const ClassModel& model, const std::vector<Step>& constructors);

// Sentences for the summary. None if any call may be made at any time.
std::vector<std::string> describe_protocol(const ClassModel& model);

}  // namespace heddle
