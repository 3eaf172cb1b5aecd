// For a text that says what went wrong but not where: the failures of that kind that `check` can find.
#pragma once

#include "classes/class_under_test.h"
#include "jobs/reproduce/stack/crash_report.h"
#include "report/reporter.h"

namespace heddle {

// The search ends once the fraction `until` of the budget is spent.
void search_for_candidates(const StatedFailure& failure, ClassUnderTest& subject, Reporter& reporter,
                           double until);

}  // namespace heddle
