// Learns by running how a class may be used: what must come first, what ends an object or a handle, and what
// must be given back. Each question is a few serial calls, after Hopper's constraint learning (Chen and
// others, CCS 2023).
#pragma once

#include <optional>

#include "classes/serial_orders.h"
#include "config/class_options.h"
#include "scenario/scenario.h"

namespace heddle {

// Corrects the front end's guesses at Operation::protocol, and then applies --ends and --shares. `plan` gives
// the limits. Without `constructor` it looks for one, and returns false if none works.
bool learn_protocol(ClassModel& model, const ClassOptions& options, const Plan& plan, const Runner& runner,
                    const std::optional<Step>& constructor = std::nullopt);

}  // namespace heddle
