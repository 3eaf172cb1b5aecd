#pragma once

#include "schedule/clock.h"

namespace heddle::rt {

// A cancellation point.
void sleep_until(Time deadline);

}  // namespace heddle::rt
