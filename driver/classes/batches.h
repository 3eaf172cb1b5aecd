// A call that moves a range, as `write(bytes, n)` does, may be a loop over its elements. Then no serial order
// of whole calls explains what other threads see, but one in which each element is a call of its own does.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "classes/judge.h"
#include "scenario/scenario.h"

namespace heddle {

// Those of the threads' calls that take more than one element, by their index.
std::map<uint32_t, Batch> batches_in(const ClassModel& model, const Scenario& scenario);

// An outcome, as that of a test in which batches are cut into their elements.
struct Split {
  std::string name;  // The same for the same rules.
  TestRules rules;
  Outcome outcome;
};

struct Splits {
  std::vector<Split> ways;
  bool complete = true;  // False if there are too many to try.
};

// The ways to cut up these calls, which are among TestRules::batches.
Splits splits_of(const TestRules& rules, const Outcome& outcome, const Sequence& calls);

}  // namespace heddle
