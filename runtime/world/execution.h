// The settings of the running execution, and how it begins and ends.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/memory.h"
#include "heddle/abi/hooks.h"
#include "heddle/abi/protocol.h"
#include "world/upcalls.h"
#include "world/world.h"

namespace heddle::rt {

class Strategy;
class ValuePicker;
class Recorder;
class Findings;
class ConflictLog;
class Resumptions;
class ScenarioRun;

// What a switch between threads changes; see schedule/context.h.
enum class Switches : uint8_t { Bare, WithThreadPointer, Full };

// The same for every execution of a request. The defaults are those of a program that is started directly.
struct Settings {
  Strategy* strategy = nullptr;         // None: the default choice, always.
  RankSource* walk = nullptr;           // If the strategy is a plain random walk.
  ValuePicker* store_picker = nullptr;  // None: every atomic operation takes the newest store.
  std::span<const StrongerOrder> stronger_orders;
  Findings* findings = nullptr;
  Recorder* recorder = nullptr;
  Recorder* recorder_after_setup = nullptr;
  ConflictLog* conflicts = nullptr;
  ScenarioRun* scenario = nullptr;
  Resumptions* resumptions = nullptr;  // While it looks for a place for a snapshot.
  uint64_t idle_limit = 20'000'000;
  uint64_t event_limit = UINT64_MAX;
  uint64_t memory_limit = UINT64_MAX;
  uint64_t worker_memory = UINT64_MAX;
  int64_t pause = 0;
  bool check_races = false;
  bool disturb = false;
  bool trusts_sleeps = false;
  bool allows_misuse = false;
  bool allows_bad_access = false;
  bool unlock_is_point = false;
  bool obstruction_free = false;
  bool stops_before_main = false;
  bool strategy_sees_setup = false;  // It is asked even before there is anything to choose.
  bool saves_setup = false;
  bool simulates_kernel = false;
  bool reports_files = false;
  Switches switches = Switches::Full;
  MemoryModel memory_model = MemoryModel::Sequential;
};

// Why an execution has returned to the search loop. After those that need something, its request starts
// again.
enum class Exit : uint8_t {
  Ended,               // See Conclusion::ending.
  Pruned,              // The strategy has seen an equivalent execution.
  Suspended,           // For a snapshot, from which it goes on.
  NeedsHosts,          // More parked threads.
  NeedsThreadPointer,  //
  NeedsFullSwitches,   //
  NeedsIsolation,      // A fork.
  NeedsRealKernel,     // And a fork.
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
inline constinit Conclusion conclusion;

inline Thread& self() { return *run.current; }

// Gives up the short path, which knows of no spinning, no yields and only one word of threads.
inline void watch_every_step() {
  run.watches_every_step = true;
  run.short_path_until = 0;
}

// From here on no thread misses any store that has been made. For whatever may order threads unseen.
inline void forget_stores() { ++run.store_epoch; }

// The site of an intercepted call: the innermost call that instrumented code has made.
inline SiteId caller_site() { return __heddle_frame[-1]; }

inline constexpr size_t kMaxStackFrames = 128;

// The innermost frames of a thread that is at `site`, in memory that lasts for this execution.
std::span<const SiteId> stack_of(const Thread& thread, SiteId site);
// The calls that lead to `site`, outermost first.
std::span<const SiteId> callers_of(const Thread& thread, SiteId site);

// Forgets all that has happened. Only the main thread may be alive.
void reset_execution();
// The highest tick so far.
uint32_t latest_tick();

// Ends the execution with a failure of the running thread. The message may be a temporary.
[[noreturn]] void fail(Ending ending, SiteId site, std::string_view message, Conclusion details = {});

}  // namespace heddle::rt
