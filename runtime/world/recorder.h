// Records the Trace of one execution.
#pragma once

#include <vector>

#include "base/index_map.h"
#include "heddle/abi/trace.h"
#include "world/execution.h"
#include "world/shadow.h"

namespace heddle::rt {

class Recorder {
 public:
  explicit Recorder(uint64_t limit, bool is_outline = false)
      : half_limit_(std::max<uint64_t>(limit / 2, 1)), is_outline_(is_outline) {}

  // The reference is good until the next event.
  Event& add(EventKind kind, uintptr_t address, SiteId site, uint64_t value);
  // Hooks run before their access, so what a write stores is read when the next thing happens.
  void add_access(EventKind kind, uintptr_t address, size_t size, SiteId site, bool with_value);
  // Variables end. It is recorded as a Free, with a size as an access has.
  void add_end_of_life(Range variables, SiteId site);
  RecordedCall& add_call(SiteId site);
  void add_weak_access(const WeakAccess& access) { trace_.weak_accesses.push_back(access); }
  void add_bad_access(SiteId site);
  void add_system_call(long number, uintptr_t object, SystemCall call);
  // For Trace::kernel_objects. The latest name counts.
  void name(uintptr_t object, std::string_view name);
  void settle_write();
  void forget_write() { unsettled_ = nullptr; }

  // Fills in what only the trace knows of an earlier access.
  void describe(const SiteAccess& access, uintptr_t address, RaceAccess& description) const;
  // The running thread calls a library without instrumentation, or another thread starts in one.
  void add_library_call(const char* library, SiteId site);
  void add_library_thread(const char* library, ThreadId thread);
  // One that the earlier thread was in after its access, and the running one before its own; or else null.
  const char* library_between(const RaceAccess& earlier) const;
  uint64_t last_index() const { return trace_.dropped == 0 ? trace_.events.size() - 1 : UINT64_MAX; }

  const Trace& trace() const { return trace_; }
  Trace finish();

 private:
  struct LibraryCall {
    const char* library;
    SiteId site;
    ThreadId thread;
    uint64_t last_event;  // How many events came before the latest such call.
  };

  bool is_repeat(EventKind kind, SiteId site);
  ContextId context_of(SiteId site);
  const Event& event_before_last(size_t distance) const;

  Trace trace_;
  uint64_t half_limit_;
  bool is_outline_;
  IndexMap places_;
  std::vector<uint32_t> passes_;  // Of each of those.
  Event left_out_ = {};
  Event* unsettled_ = nullptr;
  IndexMap context_ids_;
  IndexMap kernel_object_ids_;
  IndexMap system_call_ids_;
  // The path to the last event's context, which the next one mostly shares.
  std::vector<ContextId> path_;
  std::vector<LibraryCall> library_calls_;
};

[[gnu::always_inline]] inline void record(EventKind kind, uintptr_t address, SiteId site,
                                          uint64_t value = 0) {
  if ((self().attention & kTraced) != 0) [[unlikely]] {
    settings.recorder->add(kind, address, site, value);
  }
}

// For intercepted calls.
inline void record(EventKind kind, const volatile void* object, uint64_t value = 0) {
  record(kind, address_of(object), caller_site(), value);
}

}  // namespace heddle::rt
