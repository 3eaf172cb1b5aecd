#include "kernel/machine_model.h"

#include <cerrno>

#include "kernel/process_id.h"
#include "kernel/ready_waits.h"
#include "schedule/choices.h"
#include "schedule/waiting.h"
#include "threads/sleep.h"
#include "world/conflicts.h"

namespace heddle::rt {

long thread_number(const Thread& thread) {
  constexpr long kBeyondProcessIds = 1 << 22;
  return thread.id == 0 ? process_id() : kBeyondProcessIds + thread.id;
}

int current_processor() {
  const int own = self().id % kProcessors;
  if (own == 0 || choose(ChoiceKind::Processor) == 0) return own;
  run.results_unreliable = true;
  return 0;
}

int locate_thread(unsigned* processor, unsigned* node) {
  if (processor != nullptr) *processor = current_processor();
  if (node != nullptr) *node = 0;
  return 0;
}

timespec clock_time(clockid_t clock) {
  const Time time = read_clock(caller_site());
  if (!is_processor_clock(clock)) return to_timespec(time, clock);
  const Time of_others = clock == CLOCK_THREAD_CPUTIME_ID ? extras_of(self()).others_processor_time : 0;
  return to_timespec(std::max<Time>(processor_time() - of_others, 0), clock);
}

int sleep_on_clock(clockid_t clock, int flags, const timespec* time, timespec* remaining) {
  if (!is_clock(clock) || !is_valid(*time) || time->tv_sec < 0) return -EINVAL;
  const bool is_absolute = (flags & TIMER_ABSTIME) != 0;
  const Time deadline = is_absolute ? deadline_at(*time, clock) : deadline_after(*time);
  if (sleep_until(deadline)) return 0;
  if (remaining != nullptr && !is_absolute) *remaining = time_until(deadline);
  return -EINTR;
}

void fill_randomly(void* buffer, size_t size) {
  touch(Touch::Write, &process.entropy);
  for (unsigned char& byte : std::span(static_cast<unsigned char*>(buffer), size))
    byte = process.entropy.next();
}

}  // namespace heddle::rt
