#pragma once

#include "schedule/clock.h"

namespace heddle::rt {

// A cancellation point.
// Returns false if a signal's handler has ended it early.
bool sleep_until(Time deadline);

}  // namespace heddle::rt
