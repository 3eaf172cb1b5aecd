// What a report says of the rules that weakened a search or guessed its arguments.
#pragma once

#include <string>

#include "classes/class_under_test.h"
#include "report/report.h"

namespace heddle {

// Adds the rules that have fired so far, the protocol that was learnt, and the results that no test can
// compare. The names of methods start with `prefix`.
void add_fired_rules(const ClassUnderTest& subject, const std::string& prefix, Scope& scope);

}  // namespace heddle
