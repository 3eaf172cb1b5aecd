// The state of the running execution, and how it begins and ends.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/memory.h"
#include "base/random.h"
#include "heddle/abi/hooks.h"
#include "heddle/abi/protocol.h"
#include "world/thread.h"
#include "world/thread_set.h"
#include "world/upcalls.h"

namespace heddle::rt {

class Strategy;
class RankSource;
class Recorder;
class Findings;
class ConflictLog;
class ScenarioRun;

// The same for every execution of a request. The defaults are those of a program that is started directly.
struct Settings {
  Strategy* strategy = nullptr;  // None: the default choice, always.
  RankSource* walk = nullptr;    // If the strategy is a plain random walk.
  Findings* findings = nullptr;
  Recorder* recorder = nullptr;
  ConflictLog* conflicts = nullptr;
  ScenarioRun* scenario = nullptr;
  uint64_t idle_limit = 20'000'000;
  uint64_t event_limit = UINT64_MAX;
  uint64_t memory_limit = UINT64_MAX;
  int64_t pause = 0;
  bool check_races = false;
  bool disturb = false;
  bool trusts_sleeps = false;
  bool unlock_is_point = false;
  bool obstruction_free = false;
  bool stops_before_main = false;
  bool switches_bare = false;  // See context.h.
};

// What a real process would keep in libc or in the kernel. It is part of the snapshot.
struct ProcessState {
  int64_t skipped_time = 0;  // The clock, less what the steps add.
  Random entropy;
  Finaliser* finalisers = nullptr;
  struct Key* keys = nullptr;
  struct BenignRange* benign_ranges = nullptr;
  struct PinnedOrder* pinned_orders = nullptr;
  uint64_t random_descriptors = 0;  // Bit set: open on /dev/urandom.
  uint8_t redirected_streams = 0;   // Bit set: standard output or error no longer goes to the capture.
  int64_t outside_wait_limit = 0;   // How long a child process or a socket may take to end a blocked call.
};

inline constexpr int32_t kAccessesPerCheck = 4096;

// The scheduler begins to look for spin loops once shared memory has not changed for 15 steps. One byte holds
// that count and a flag, so that a write sets both with one instruction.
class Progress {
 public:
  void note(bool changed) { bits_ |= -static_cast<uint8_t>(changed); }
  bool is_overdue() const { return (bits_ & kCount) == 0; }
  void count_step() { --bits_; }
  bool take_change() { return std::exchange(bits_, bits_ & kCount) > kCount; }

 private:
  static constexpr uint8_t kCount = 15;

  uint8_t bits_ = kCount;
};

struct Execution {
  Thread* current = &threads[0];
  RankSource* walk = nullptr;  // That of the settings, until the execution has grown too long for it.
  int32_t accesses_left = kAccessesPerCheck;  // Plain accesses until the scheduler takes a look.
  bool races_possible = false;                // Races are checked, and there has been a second thread.
  bool races_among_few = false;               // And there have been no more than eight.
  Progress progress;
  bool watches_every_step = false;
  bool passthrough = false;  // The runtime is using libc itself.
  bool call_saw_watchdog = false;
  bool watchdog_was_printed = false;
  bool results_unreliable = false;
  uint8_t spurious_events = 0;

  uint32_t steps = 0;
  uint32_t point_step = 0;                 // The step of the last scheduling point.
  uint32_t alarm_step = 256;               // The next step at which a timer or a limit needs attention.
  uint32_t short_path_until = alarm_step;  // Never later than that.
  uint32_t access_check_step = UINT32_MAX;
  ThreadId overdue_thread = kNoThread;  // It has used up its quantum.
  ThreadId streak_thread = 0;           // It has been running at every alarm since streak_step.
  uint32_t streak_step = 0;
  uint32_t changes = 0;        // As far as the watch for spin loops has seen.
  uint32_t picks = 0;          // Choices that had more than one option.
  uint32_t pauses = 0;         // Yields and timed waits.
  uint32_t new_race_step = 0;  // When it showed a race that its request had not seen before.
  uint32_t choice_count = 0;
  uint32_t preemptions = 0;
  uint64_t idle_steps = 0;  // Consecutive steps in which every runnable thread was spinning.
  uint64_t plain_accesses = 0;
  uint64_t unseen_events = 0;  // What loops without any event have cost.
  int64_t time_cut_short = 0;
  std::span<const SiteId> periodic_wait;

  uint32_t slots_used = 1;
  uint32_t threads_created = 0;
  uint32_t threads_alive = 1;
  uint32_t threads_joined = 0;
  uint32_t last_tick = 0;  // The highest of any finished thread.

  // Then whatever the one thread left does is ordered after all that has been, and before all that will be.
  bool has_joined_all() const { return threads_joined == threads_created; }
  uint64_t events() const { return steps + plain_accesses + (kAccessesPerCheck - accesses_left); }
};

struct ThreadSets {
  ThreadSet enabled;
  ThreadSet spinning;
  ThreadSet wakeable;  // Enabled although they wait: choosing one ends its wait.
  ThreadSet timed;
};

// How an execution ended. After any but the first two, its request starts again.
enum class Exit : uint8_t {
  Ended,           // See Conclusion::ending.
  Pruned,          // The strategy has seen an equivalent execution.
  NeedsHosts,      // Run it again with more parked threads.
  NeedsRegisters,  // Run it again with full switches.
  NeedsIsolation,  // Run it again in a fork.
};

struct Conclusion {
  Exit exit = Exit::Ended;
  Ending ending = Ending::Completed;
  Limit limit = Limit::None;
  ThreadId thread = 0;
  int32_t status = 0;
  uintptr_t address = 0;
  uintptr_t native_frame = 0;
  SiteId other_site = kNoSite;
  std::span<const SiteId> stack;
  std::string_view message;
  bool refused = false;
};

inline constinit Settings settings;
inline constinit ProcessState process;
inline constinit Execution run;
inline constinit Conclusion conclusion;
// Constructed by reset_execution, since code runs before the runtime's static constructors would.
ThreadSets& sets();

inline Thread& self() { return *run.current; }

// Gives up the short path, which knows of no spinning, no yields and only one word of threads.
inline void watch_every_step() {
  run.watches_every_step = true;
  run.short_path_until = 0;
}

// The site of an intercepted call: the innermost call that instrumented code has made.
inline SiteId caller_site() { return __heddle_frame[-1]; }

inline constexpr size_t kMaxStackFrames = 128;

// The innermost frames of a thread that is at `site`, in memory that lasts for this execution.
std::span<const SiteId> stack_of(const Thread& thread, SiteId site);
// The calls that lead to `site`, outermost first.
std::span<const SiteId> callers_of(const Thread& thread, SiteId site);

// Forgets all that has happened. Only the main thread may be alive.
void reset_execution();

// Ends the execution with a failure of the running thread. The message may be a temporary.
[[noreturn]] void fail(Ending ending, SiteId site, std::string_view message, Conclusion details = {});

}  // namespace heddle::rt
