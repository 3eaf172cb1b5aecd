// Takes from a finding's execution all that the text and the reports show of it, so that it can be dropped.
#pragma once

#include "report/finding.h"
#include "report/interleaving.h"

namespace heddle {

// The finding must have an execution, and its schedule the program if it is of one.
void present_execution(Finding& finding, Verbosity verbosity);

}  // namespace heddle
