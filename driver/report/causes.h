// Which findings have one cause, and the order in which they are listed.
#pragma once

#include <vector>

#include "report/finding.h"

namespace heddle {

// Whether the two have the same culprits, or wait or free memory at the same lines, or one is the other's
// related race.
bool have_one_cause(const Finding& one, const Finding& other);

struct Cause {
  const Finding* head;
  std::vector<const Finding*> others;  // Most severe first.
};

// Most severe first. A cause ranks as the worst of its findings. Its head is a race if it has one, since that
// names the variable and both accesses.
std::vector<Cause> causes_of(const std::vector<Finding>& findings);

}  // namespace heddle
