// Calls that are several steps by design, so that no serial order can stop one half way: those that move as
// many items of a range as they can (`push(first, last)`, `pop(out, n)`), and those with an argument that is
// constructed from the object itself (`enqueue(Token(a), 1)`).
#pragma once

#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

bool is_batch(const Operation& operation);

// Whether one of several threads makes such a call. The results of that test are not compared.
bool overlaps_batch(const ClassModel& model, const Scenario& scenario);

}  // namespace heddle
