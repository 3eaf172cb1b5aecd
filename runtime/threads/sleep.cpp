#include "threads/sleep.h"

#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/cancellation.h"
#include "world/recorder.h"

namespace heddle::rt {

void sleep_until(Time deadline) {
  watch_every_step();
  record(EventKind::Sleep, 0, caller_site(), std::max<Time>(deadline - now(), 0));
  if (deadline <= now()) {
    schedule({0, caller_site(), EventKind::Sleep});
  } else {
    Sync alone;
    alone.address = address_of(&self());
    wait_on(alone, {.kind = EventKind::Sleep, .deadline = deadline, .cancellable = true});
  }
  honour_cancellation();
}

}  // namespace heddle::rt
