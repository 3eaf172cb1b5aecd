// What the project's own tests show of how a class is used, for --learn-from.
//
// OMEN (Samak and Ramanathan, OOPSLA 2014) also builds concurrent tests from the calls that sequential ones
// make at run time. Here those only seed the search.
#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.h"

namespace heddle {

class ClassUnderTest;

struct Examples {
  std::vector<Step> constructors;  // All different.
  std::vector<Scenario> prefixes;  // What was done to each object. Likewise.
  std::vector<std::string> notes;  // For the summary.
};

// Runs each program once. Throws Error if one cannot be run.
Examples learn_examples(const ClassUnderTest& subject);

}  // namespace heddle
