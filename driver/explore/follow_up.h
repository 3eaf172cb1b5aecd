// Work on a failure that the search has seen. It may run a little past --time and past Ctrl-C, so that the
// failure is not lost, and no further.
#pragma once

#include <functional>

#include "explore/budget.h"
#include "explore/worker.h"

namespace heddle {

enum class Stage : uint8_t {
  Shrinking,   // Makes a finding easier to read. Ends at Ctrl-C, or one second into overtime.
  Confirming,  // Decides whether there is one. Ends three seconds after Ctrl-C, or four into overtime.
};

// Runs `work` as that stage: every worker's requests throw Stopped once it has ended, and not before. Of
// nested stages the innermost counts. False if it was stopped, so let it keep its best result so far outside
// itself. Not from within a task.
bool follow_up(Budget& budget, Stage stage, const std::function<void()>& work);

// For a task that has seen a failure and has yet to judge it. Unless a stage is running, `work` is a
// Stage::Confirming for this thread alone. Throws Stopped.
void finish_judging(Budget& budget, const std::function<void()>& work);

bool in_follow_up();
// Whether requests are to be abandoned: at the end of a stage, and outside one after Ctrl-C.
bool must_stop();

}  // namespace heddle
