// Arguments after which no serial order can be expected to give the same results.
#pragma once

#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

// An argument is constructed from the object itself, as in `enqueue(Token(a), 1)`. That is a step of its own,
// outside the call.
bool passes_token(const ClassModel& model, const Call& call);

// It is given a due time or a period. What has run by the end then depends on the clock.
bool sets_timer(const ClassModel& model, const Call& call);

}  // namespace heddle
