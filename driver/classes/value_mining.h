// What an argument was compared with is worth passing next time (Aschermann et al., REDQUEEN, NDSS 2019), and
// so is what a call has returned.
#pragma once

#include "classes/prefix_tree.h"
#include "scenario/values.h"

namespace heddle {

void mine_values(const ClassUnderTest& subject, const Probe& probe, ValuePool& values);
// Of a call that the project's own tests make.
void mine_arguments(const ClassModel& model, const Step& call, ValuePool& values);

}  // namespace heddle
