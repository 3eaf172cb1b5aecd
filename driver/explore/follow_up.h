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

// While one lives, every worker's requests throw Stopped once its stage has ended, and not before. The
// innermost counts. Not from within a task.
class FollowUp {
 public:
  FollowUp(Budget& budget, Stage stage);
  FollowUp(const FollowUp&) = delete;
  FollowUp& operator=(const FollowUp&) = delete;
  ~FollowUp();

  bool has_ended() const;

 private:
  Budget& budget_;
  Stage stage_;
  const FollowUp* outer_;
};

// Whether requests are to be abandoned: at the end of a FollowUp, and outside one after Ctrl-C.
bool must_stop();

// Runs `work` as that stage. False if it was stopped, so let it keep its best result so far outside itself.
bool follow_up(Budget& budget, Stage stage, const std::function<void()>& work);

}  // namespace heddle
