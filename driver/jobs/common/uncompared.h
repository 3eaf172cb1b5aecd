// Calls whose results no serial order can be expected to give.
#pragma once

#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

// Several steps by design, so that no serial order can stop one half way: it moves as many items of a range
// as it can (`push(first, last)`, `pop(out, n)`), or has an argument that is constructed from the object
// itself (`enqueue(Token(a), 1)`).
bool is_batch(const Operation& operation);

// It can be given a due time or a period. What has run by the end then depends on the clock.
bool sets_timer(const Operation& operation);

// False if one of several threads makes a batch call, or if any call sets a timer.
bool has_comparable_results(const ClassModel& model, const Scenario& scenario);

}  // namespace heddle
