// Has a thread run a signal's handler, wherever it stands and whatever it waits for.
#pragma once

#include "world/execution.h"

namespace heddle::rt {

// It calls `action` when it is next chosen. A wait then ends as if spuriously; a lock or a join is waited for
// again.
void interrupt_to_run(Thread& thread, void (*action)());

// What handlers have run in this thread since it was made.
class SignalWatch {
 public:
  bool has_handled() const { return count(&ThreadExtras::signals_handled) != handled_; }
  // One without SA_RESTART.
  bool has_interrupted() const { return count(&ThreadExtras::calls_interrupted) != interrupted_; }

 private:
  static uint32_t count(uint32_t ThreadExtras::* counter) {
    return self().has_extras ? thread_extras[self().id].*counter : 0;
  }

  uint32_t handled_ = count(&ThreadExtras::signals_handled);
  uint32_t interrupted_ = count(&ThreadExtras::calls_interrupted);
};

}  // namespace heddle::rt
