// ConCrash's main loop (Bianchi, Pezzè and Terragni, ESEC/FSE 2017): generate a test, explore its
// interleavings, and stop at the first that fails as pasted.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "classes/generator.h"
#include "jobs/reproduce/likeness.h"
#include "report/reporter.h"

namespace heddle {

// Reports the pasted failure as a finding, and other faults apart; or else how close it came.
// `subject` is the reproduction's, and `pruning` some of pruning_strategies().
// If half of the remaining budget brings nothing, it asks `gives_way` whether another class should have the
// rest.
void search_for_failure(const Reproduction& reproduction, ClassUnderTest& subject, Generator& shapes,
                        Reporter& reporter, const std::vector<std::string>& pruning, bool ranks,
                        const std::function<bool()>& gives_way);

// Notes that this test was run.
void add_to_scope(const ClassModel& model, const Scenario& scenario, Scope& scope);

}  // namespace heddle
