// ConCrash's main loop (Bianchi, Pezzè and Terragni, ESEC/FSE 2017): generate a test, explore its
// interleavings, and stop at the first that fails as pasted.
#pragma once

#include <string>
#include <vector>

#include "jobs/reproduce/likeness.h"
#include "report/reporter.h"

namespace heddle {

// Reports the pasted failure as a finding, and other faults apart; or else how close it came.
// `subject` is the quest's, and `pruning` some of pruning_strategies().
void search_for_failure(const Quest& quest, ClassUnderTest& subject, Reporter& reporter,
                        const std::vector<std::string>& pruning, bool ranks);

}  // namespace heddle
