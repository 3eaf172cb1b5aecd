// The events of one execution, recorded on request.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/abi/calls.h"
#include "heddle/abi/sites.h"

namespace heddle {

// In order of creation; the main thread is 0.
using ThreadId = uint16_t;
inline constexpr ThreadId kNoThread = 0xffff;

// 1 + an index into Trace::contexts; 0 is the empty stack.
using ContextId = uint32_t;

// Beside each kind: what Event::address and Event::value hold. An event is recorded when it takes effect, so
// a Lock comes when the lock has been taken.
enum class EventKind : uint8_t {
  Read,          // The value read, if the size is at most 8.
  Write,         // The value written, likewise.
  AtomicLoad,    // Also a failed compare-exchange.
  AtomicStore,   //
  AtomicUpdate,  // The value written; `previous` is the one read.
  Fence,
  Lock,  // The lock. Only the outermost of a recursive lock is recorded. Also once flags and static guards.
  LockShared,
  Unlock,
  UnlockShared,
  TryLockFailed,
  Wait,     // A condition variable, futex, semaphore or barrier. Follows the Unlock of its mutex.
  Wake,     // The same object; the thread that woke this one, or kNoThread (a time-out, a spurious wake-up).
  Notify,   // The same object; how many threads it woke.
  Acquire,  // A semaphore taken, a barrier passed, or an annotation.
  Release,
  Create,  // value: the new thread.
  Start,
  Exit,
  Join,  // value: the thread joined.
  Yield,
  Sleep,     // value: nanoseconds.
  TimeOut,   // The object waited for.
  Allocate,  // The block; value: its size.
  Free,      // Likewise.
  Throw,
  SystemCall,  // The object, if it is simulated; value: its number. See Trace::system_calls.
  Compare,     // The two operands.
  CallBegin,   // value: the index of the scenario's call.
  CallEnd,
};

struct Event {
  uint64_t address;
  uint64_t value;
  uint64_t previous;
  SiteId site;        // For an intercepted function, the innermost instrumented call.
  ContextId context;  // The calls that lead to `site`.
  // The scheduling point that let this event's thread run: the Choice of this step decides who runs the
  // events that carry it. Steps count from 1; events before the first point carry 0.
  uint32_t step;
  uint32_t size;
  ThreadId thread;
  EventKind kind;
  uint8_t order;          // A MemoryOrder, for atomics and fences.
  uint32_t in_own_stack;  // 1 if the address is on this thread's stack.
};

// An atomic operation that went back in the modification order. Operations are named by their Event::step.
struct WeakAccess {
  uint32_t step;
  uint32_t older_step;  // The store that it read or followed. 0: what the atomic held before any of these.
  uint32_t newer_step;  // The one after that, which it missed or came before.
};

// A use after free or an overflow that did not end the execution.
struct BadAccess {
  uint64_t event;  // How many came before it.
  SiteId site;
  ContextId context;
};

// A node of the calling-context tree.
struct ContextNode {
  ContextId caller;
  SiteId site;
};

enum class ThreadState : uint8_t { Runnable, Spinning, Blocked, Finished };

// A thread as the execution left it.
struct ThreadReport {
  std::string name;  // The program's name for it, or its spawn path: "main", "2", "2.1".
  ThreadState state = ThreadState::Finished;
  EventKind waits_in = EventKind::Wait;  // If blocked: Lock, LockShared, Wait, Join or Sleep.
  uint64_t waits_for = 0;                // The object.
  ThreadId holder = kNoThread;           // Who holds that lock, or who is being joined.
  std::vector<SiteId> stack;             // Innermost first.

  void fields(auto& visit) { visit(name, state, waits_in, waits_for, holder, stack); }
};

// A frame or a global that the site table cannot name, as sanitizer_common symbolised it.
struct Symbol {
  uint64_t address = 0;
  std::string name;
  std::string file;  // The source file, or else the module.
  uint32_t line = 0;

  void fields(auto& visit) { visit(address, name, file, line); }
};

// The program or library that holds the sites from `first` up to those of the next.
struct SiteModule {
  SiteId first = kNoSite;
  std::string path;

  void fields(auto& visit) { visit(first, path); }
};

// A call on the simulated kernel, or what happened to a signal.
struct SystemCall {
  std::string name;
  std::vector<std::string> objects;  // Paths, or what a descriptor leads to.
  int64_t result = 0;                // -errno if it failed.
  bool counts_bytes = false;

  void fields(auto& visit) { visit(name, objects, result, counts_bytes); }
};

struct Trace {
  std::vector<Event> events;
  // Beyond Plan::trace_limit the middle is dropped: this many events are missing before events[gap_at].
  uint64_t dropped = 0;
  uint64_t gap_at = 0;
  bool lacks_repeats = false;  // See Plan::outline.
  std::vector<ContextNode> contexts;
  std::vector<ThreadReport> threads;     // By ThreadId.
  std::vector<Symbol> native_frames;     // Where a crash lies outside instrumented code; innermost first.
  std::vector<Symbol> globals;           // For the addresses of races.
  std::vector<RecordedCall> calls;       // See Plan::record_calls.
  std::vector<SystemCall> system_calls;  // Event::previous is 1 + an index, or 0.
  std::vector<Symbol> kernel_objects;    // Descriptors, and what threads have waited for in system calls.
  std::vector<SiteModule> modules;
  std::vector<WeakAccess> weak_accesses;
  std::vector<BadAccess> bad_accesses;  // See Plan::allow_bad_access. Only the first thousand.
  std::string default_suppressions;     // What the program's __tsan_default_suppressions returns.

  void fields(auto& visit) {
    visit(events, dropped, gap_at, contexts, threads, native_frames, globals, calls, modules,
          default_suppressions, weak_accesses, system_calls, kernel_objects, lacks_repeats, bad_accesses);
  }
};

}  // namespace heddle
