// All that an execution can change in the runtime. A snapshot is a copy of this and of the memory that has
// been written.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "base/random.h"
#include "world/access_shape.h"
#include "world/scratch.h"
#include "world/thread.h"
#include "world/thread_set.h"

namespace heddle::rt {

class RankSource;
struct BlockHeader;
namespace simulated {
struct State;
}

// What a real process would keep in libc or in the kernel.
struct ProcessState {
  int64_t skipped_time = 0;  // The clock, less what the steps add.
  int64_t idle_time = 0;     // The part of that in which no thread has run.
  Random entropy;
  simulated::State* simulated_kernel = nullptr;
  QueuedSignal* pending_signals = nullptr;
  struct SignalTimer* signal_timers = nullptr;
  Finaliser* finalisers = nullptr;
  Finaliser* system_finalisers = nullptr;  // In a worker, those of the system's libraries.
  struct Key* keys = nullptr;
  struct BenignRange* benign_ranges = nullptr;
  uintptr_t early_annotated_lock = 0;  // Held from before the snapshot, which has no record of a lock.
  struct PinnedOrder* pinned_orders = nullptr;
  KernelSignalAction* signal_actions = nullptr;  // By signal.
  uint64_t kept_signals = 0;                     // Bit set: that has the action, and not the kernel.
  uint64_t random_descriptors = 0;               // Bit set: open on /dev/urandom.
  uint8_t redirected_streams = 0;  // Bit set: standard output or error no longer goes to the capture.
  bool has_loaded_library = false;
  bool refuses_new_files = false;  // See entry/openmp.cpp.
  int exit_status = 0;
  uint32_t fibers_started = 0;
  uint32_t signals_sent = 0;
  int64_t outside_wait_limit = 0;  // How long a child process or a socket may take to end a blocked call.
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
  Thread* current = nullptr;
  RankSource* walk = nullptr;  // That of the settings, from the first choice until there have been too many.
  int32_t accesses_left = kAccessesPerCheck;  // Plain accesses until the scheduler takes a look.
  bool races_possible = false;                // Races are checked, and some thread has not been joined.
  bool races_among_few = false;               // And there have been no more than eight.
  Progress progress;
  bool watches_every_step = false;
  bool in_setup = true;      // Nothing has been chosen yet, so every execution is the same up to here.
  bool passthrough = false;  // The runtime is using libc itself.
  bool call_saw_watchdog = false;
  bool watchdog_was_printed = false;
  bool results_unreliable = false;
  bool others_have_run = false;     // Than the main thread.
  bool is_alone_in_suffix = false;  // Of a scenario. There is no thread to choose, and no ABA to show.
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
  uint64_t setup_events = 0;
  uint64_t skipped_events = 0;  // See Response::skipped_events.
  int64_t time_cut_short = 0;
  std::span<const SiteId> periodic_wait;
  Sync* newest_sync = nullptr;
  Sync* dropped_locales = nullptr;
  const struct Conclusion* misuse = nullptr;  // The first; see threads/misuse.h.
  struct ScenarioProgress* scenario = nullptr;

  // For memory/weak_memory.
  struct Fences* fences = nullptr;
  class SequentialOrder* sequential_order = nullptr;
  uint32_t store_epoch = 0;
  uint32_t threads_checked = 0;  // For a start in code without instrumentation.
  bool has_library_thread = false;
  bool forgot_stores = false;
  Weakness weakness = Weakness::None;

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

enum class Reuse : uint8_t { NothingFreed, Undecided, Postponed, Late, AtOnce };

// For memory/heap.
struct HeapState {
  size_t live_bytes = 0;
  size_t carved_bytes = 0;  // With headers, and the blocks that have been freed.
  BlockHeader* oldest_freed = nullptr;
  BlockHeader* newest_freed = nullptr;
  size_t quarantined_bytes = 0;
  BlockHeader** free_lists = nullptr;
  uint32_t used_arena_count = 0;
  uint32_t postponed_step = 0;  // Where the choice of reuse belongs.
  SiteId postponed_site = kNoSite;
  Reuse reuse = Reuse::NothingFreed;
  bool refused = false;
  bool is_watched = false;  // A snapshot has made part of it read-only, and has to see every write.
};

struct Arena {
  uintptr_t top = 0;         // 0: unused in this execution.
  uintptr_t frozen_top = 0;  // 0: nothing is frozen.
};

// One object at a fixed address, so that the hooks reach it without a pointer.
struct World {
  struct alignas(64) Common {
    Execution run;
    ClockPool clock_pool;
    HeapState heap;
    Scratch scratch;
    ProcessState process;
    size_t output_size = 0;
  } common;
  alignas(64) ThreadSets sets;

  // By thread; only those that are in use count.
  Thread threads[kMaxThreads];
  ThreadExtras thread_extras[kMaxThreads];
  alignas(64) Arena arenas[kMaxThreads];
  ThreadId used_arenas[kMaxThreads] = {};
};

// The dynamic linker calls ifunc resolvers before any constructor, so the hooks have to work from the start.
inline constinit World world = {.common = {.run = {.current = world.threads, .passthrough = true}},
                                .threads = {{.shapes = shapes_for(0)}}};

inline constexpr Execution& run = world.common.run;
inline constexpr Scratch& scratch = world.common.scratch;
inline constexpr ProcessState& process = world.common.process;
inline constexpr auto& threads = world.threads;
inline constexpr auto& thread_extras = world.thread_extras;

inline ThreadSets& sets() { return world.sets; }

inline ThreadExtras& extras_of(Thread& thread) {
  if (!thread.has_extras) {
    thread_extras[thread.id] = {};
    thread.has_extras = true;
  }
  return thread_extras[thread.id];
}

inline bool is_cancelled(Thread& thread) {
  return thread.has_extras && extras_of(thread).cancel_requested && !extras_of(thread).cancel_disabled;
}

}  // namespace heddle::rt
