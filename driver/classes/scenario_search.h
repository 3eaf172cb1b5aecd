#pragma once

#include "classes/triage.h"

namespace heddle {

// Spends the budget, up to the fraction `until` of it, on the schedules of one test: systematic ones on one
// worker and random ones on the others. True if it covered them all, or all of its shard's. Throws Error if
// the test fails serially.
bool search_scenario(ClassUnderTest& subject, const Scenario& scenario, Triage& triage, Reporter& reporter,
                     double until = 1);

}  // namespace heddle
