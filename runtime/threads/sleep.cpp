#include "threads/sleep.h"

#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/cancellation.h"
#include "threads/interruption.h"
#include "world/recorder.h"

namespace heddle::rt {

bool sleep_until(Time deadline) {
  const SignalWatch signals;
  watch_every_step();
  record(EventKind::Sleep, 0, caller_site(), std::max<Time>(deadline - now(), 0));
  if (deadline <= now()) {
    schedule({0, caller_site(), EventKind::Sleep});
  } else {
    Sync alone;
    alone.address = address_of(&self());
    const Time before = processor_time();
    while (wait_on(alone, {.kind = EventKind::Sleep, .deadline = deadline, .cancellable = true}) ==
               Wakeup::Spurious &&
           !signals.has_handled()) {
    }
    extras_of(self()).others_processor_time += processor_time() - before;
  }
  honour_cancellation();
  return !signals.has_handled() || deadline <= now();
}

}  // namespace heddle::rt
