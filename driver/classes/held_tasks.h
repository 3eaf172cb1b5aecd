// A class's own thread may take a task up at any later time, and so after a call that pauses it. A wait for
// that task then ends under some schedules only, and the class is not at fault.
#pragma once

#include "classes/class_under_test.h"
#include "classes/serial_orders.h"
#include "scenario/scenario.h"

namespace heddle {

// For an outcome that is stuck. If this is why, it notes Rule::HeldTask.
bool waits_for_held_task(const ClassUnderTest& subject, const Runner& runner, const Scenario& scenario,
                         const Outcome& outcome);

}  // namespace heddle
