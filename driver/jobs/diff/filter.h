// Drops the tests that cannot interleave differently in the two versions: ISINΔIS of CONDIFF (figure 3).
#pragma once

#include <cstdint>

#include "jobs/diff/versions.h"

namespace heddle {

enum class Filtered : uint8_t {
  Kept,
  NoConflict,   // In neither version does one thread write what another touches.
  NotImpacted,  // The same accesses under the same locks, with the same values.
  Seen,         // An earlier test had the same two traces.
};

struct Screening {
  Filtered verdict = Filtered::Kept;
  uint64_t traces = 0;  // A hash of the two.
};

// From a serial trace of each version. Never says Seen. For tasks too.
Screening screen(const SiteMatching& matching, const Scenario& scenario, const Both<const Trace*>& traces);

}  // namespace heddle
