// What the instruction at a site does, as far as the site table shows.
#pragma once

#include "explore/site_table.h"

namespace heddle {

// An atomic operation, or a call that locks, waits or notifies.
bool synchronises(const Site& site);

// Whether Response::covered holds it once it has run. Of an ordinary call, coverage says nothing.
bool shows_in_coverage(const Site& site);

}  // namespace heddle
