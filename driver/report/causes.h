// Which findings have one cause, and the order in which they are listed.
#pragma once

#include <string>
#include <vector>

#include "report/finding.h"

namespace heddle {

// What races of one class share if they have one cause: the last name of their variable, or that it is
// volatile. Empty for any other finding, and if the variable has no name.
std::string raced_member(const Finding& finding);

// Whether the two have the same culprits or raced member, or wait or free memory at the same lines, or one is
// the other's related race.
bool have_one_cause(const Finding& one, const Finding& other);

// Gives each finding that has none the related race of its culprit.
void relate_by_culprit(std::vector<Finding>& findings);

struct Cause {
  const Finding* head;
  std::vector<const Finding*> others;  // Most severe first.
};

// Most severe first. A cause ranks as the worst of its findings. Its head is a race if it has one, since that
// names the variable and both accesses.
std::vector<Cause> causes_of(const std::vector<Finding>& findings);

}  // namespace heddle
