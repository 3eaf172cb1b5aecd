#include "entry/annotations.h"

#include <pthread.h>

#include <utility>

#include "entry/access.h"
#include "entry/intercept.h"
#include "memory/happens_before.h"
#include "threads/misuse.h"
#include "world/findings.h"
#include "world/recorder.h"

extern "C" [[gnu::weak, gnu::visibility("default")]] const char* __tsan_default_suppressions();

namespace heddle::rt {
namespace {

constexpr unsigned kReadLock = 1 << 3;
constexpr unsigned kTryLockFailed = 1 << 5;

const char* program_suppressions = "";

void annotate_acquire(const volatile void* address) {
  acquire(stated_sync(address));
  record(EventKind::Acquire, address);
}

void annotate_release(const volatile void* address) {
  record(EventKind::Release, address);
  release(stated_sync(address));
}

// Readers are ordered after writers, but not after each other, so their releases are kept apart.
const volatile void* readers_of_annotated(const volatile void* lock) {
  return pointer_to<void>(address_of(lock) | 2 * kAddressLimit);
}

void annotate_lock(const volatile void* lock, bool shared) {
  ThreadId holder = std::exchange(stated_sync(lock).releaser, shared ? kNoThread : self().id);
  if (process.early_annotated_lock == address_of(lock)) holder = 0;
  if (!shared && !snapshot_is_reached() && process.early_annotated_lock == 0)
    process.early_annotated_lock = address_of(lock);
  if (holder != kNoThread && holder != self().id)
    note_misuse("an annotated lock is taken while another thread holds it");
  if (!shared) acquire(stated_sync(readers_of_annotated(lock)));
  annotate_acquire(lock);
}

void forget_holder(const volatile void* lock) {
  stated_sync(lock).releaser = kNoThread;
  if (process.early_annotated_lock == address_of(lock)) process.early_annotated_lock = 0;
}

void annotate_unlock(const volatile void* lock, bool shared) {
  forget_holder(lock);
  record(EventKind::Release, lock);
  release(stated_sync(shared ? readers_of_annotated(lock) : lock));
}

// What a lock of the program's own making does inside is not checked, and orders nothing.
void enter_annotated_lock() {
  begin_quiet();
  ThreadExtras& extras = extras_of(self());
  if (extras.annotated_lock_depth++ == 0) extras.outside_annotated_lock.join(self().clock);
}

void leave_annotated_lock() {
  end_quiet();
  Thread& thread = self();
  ThreadExtras& extras = extras_of(thread);
  if (extras.annotated_lock_depth == 0 || --extras.annotated_lock_depth > 0) return;
  if (!run.races_possible || extras.outside_annotated_lock.is_empty()) return;
  extras.outside_annotated_lock.make_room();
  thread.clock.replace_roomy(extras.outside_annotated_lock, false);
  thread.clock.set(thread.id, thread.tick);
}

// A thread stands for its own first fiber.
void*& current_fiber() {
  void*& fiber = extras_of(self()).annotated_fiber;
  if (fiber == nullptr) fiber = &extras_of(self());
  return fiber;
}

}  // namespace

void read_default_suppressions() {
  if (__tsan_default_suppressions == nullptr || is_direct()) return;
  if (const char* text = __tsan_default_suppressions()) program_suppressions = text;
}

const char* default_suppressions() { return program_suppressions; }

HEDDLE_INTERCEPT(void, __tsan_acquire, void* address) { annotate_acquire(address); }
HEDDLE_INTERCEPT(void, __tsan_release, void* address) { annotate_release(address); }

HEDDLE_INTERCEPT(void, __tsan_mutex_create, void* lock) { forget_holder(lock); }
HEDDLE_ALIAS(__tsan_mutex_destroy, __tsan_mutex_create);

HEDDLE_INTERCEPT(void, __tsan_mutex_pre_lock, void) { enter_annotated_lock(); }
HEDDLE_ALIAS(__tsan_mutex_pre_signal, __tsan_mutex_pre_lock);
HEDDLE_ALIAS(__tsan_mutex_post_divert, __tsan_mutex_pre_lock);

HEDDLE_INTERCEPT(void, __tsan_mutex_post_lock, void* lock, unsigned flags, int /*recursion*/) {
  leave_annotated_lock();
  if ((flags & kTryLockFailed) == 0) annotate_lock(lock, (flags & kReadLock) != 0);
}
HEDDLE_INTERCEPT(int, __tsan_mutex_pre_unlock, void* lock, unsigned flags) {
  annotate_unlock(lock, (flags & kReadLock) != 0);
  enter_annotated_lock();
  return 1;
}

HEDDLE_INTERCEPT(void, __tsan_mutex_post_unlock, void) { leave_annotated_lock(); }
HEDDLE_ALIAS(__tsan_mutex_post_signal, __tsan_mutex_post_unlock);
HEDDLE_ALIAS(__tsan_mutex_pre_divert, __tsan_mutex_post_unlock);

HEDDLE_INTERCEPT(void, __tsan_ignore_thread_begin, void) {
  note_ignored_accesses();
  begin_quiet();
}
HEDDLE_ALIAS(AnnotateIgnoreReadsBegin, __tsan_ignore_thread_begin);
HEDDLE_ALIAS(AnnotateIgnoreWritesBegin, __tsan_ignore_thread_begin);

HEDDLE_INTERCEPT(void, __tsan_ignore_thread_end, void) { end_quiet(); }
HEDDLE_ALIAS(AnnotateIgnoreReadsEnd, __tsan_ignore_thread_end);
HEDDLE_ALIAS(AnnotateIgnoreWritesEnd, __tsan_ignore_thread_end);

HEDDLE_INTERCEPT(void, AnnotateHappensBefore, const char* /*file*/, int /*line*/,
                 const volatile void* address) {
  annotate_release(address);
}
HEDDLE_ALIAS(WTFAnnotateHappensBefore, AnnotateHappensBefore);

HEDDLE_INTERCEPT(void, AnnotateHappensAfter, const char* /*file*/, int /*line*/,
                 const volatile void* address) {
  annotate_acquire(address);
}
HEDDLE_ALIAS(WTFAnnotateHappensAfter, AnnotateHappensAfter);

HEDDLE_INTERCEPT(void, AnnotateRWLockCreate, const char* /*file*/, int /*line*/, void* lock) {
  intercept___tsan_mutex_create(lock);
}
HEDDLE_ALIAS(AnnotateRWLockCreateStatic, AnnotateRWLockCreate);
HEDDLE_ALIAS(AnnotateRWLockDestroy, AnnotateRWLockCreate);
HEDDLE_INTERCEPT(void, AnnotateRWLockAcquired, const char* /*file*/, int /*line*/, const volatile void* lock,
                 long writes) {
  annotate_lock(lock, writes == 0);
}
HEDDLE_INTERCEPT(void, AnnotateRWLockReleased, const char* /*file*/, int /*line*/, const volatile void* lock,
                 long writes) {
  annotate_unlock(lock, writes == 0);
}

HEDDLE_INTERCEPT(void, AnnotateBenignRaceSized, const char* /*file*/, int /*line*/,
                 const volatile void* address, size_t size) {
  declare_benign(address, size);
}
HEDDLE_ALIAS(WTFAnnotateBenignRaceSized, AnnotateBenignRaceSized);
HEDDLE_INTERCEPT(void, AnnotateBenignRace, const char* /*file*/, int /*line*/, const volatile void* address) {
  declare_benign(address, 1);
}

HEDDLE_INTERCEPT(void, AnnotateThreadName, const char* /*file*/, int /*line*/, const char* name) {
  pthread_setname_np(pthread_self(), name);
}

// A fiber's accesses count as those of the thread that runs it. What it has done goes with it to the next.
HEDDLE_INTERCEPT(void*, __tsan_get_current_fiber, void) { return current_fiber(); }
HEDDLE_INTERCEPT(void*, __tsan_create_fiber, unsigned /*flags*/) {
  void* fiber = make_in_heap(char{});
  release(stated_sync(fiber));
  return fiber;
}
HEDDLE_INTERCEPT(void, __tsan_destroy_fiber, void* fiber) { deallocate(address_of(fiber)); }
HEDDLE_INTERCEPT(void, __tsan_switch_to_fiber, void* fiber, unsigned /*flags*/) {
  release(stated_sync(std::exchange(current_fiber(), fiber)));
  acquire(stated_sync(fiber));
}

// These only shape ThreadSanitizer's reports and its use of memory, or are ignored by it too.
HEDDLE_INTERCEPT(void, AnnotateNoOp, void) {}
HEDDLE_ALIAS(AnnotateCondVarSignal, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateCondVarSignalAll, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateCondVarWait, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateNewMemory, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateMemoryIsInitialized, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateMemoryIsUninitialized, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateEnableRaceDetection, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateExpectRace, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateFlushExpectedRaces, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateFlushState, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateIgnoreSyncBegin, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateIgnoreSyncEnd, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateMutexIsNotPHB, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateMutexIsUsedAsCondVar, AnnotateNoOp);
HEDDLE_ALIAS(AnnotatePCQCreate, AnnotateNoOp);
HEDDLE_ALIAS(AnnotatePCQDestroy, AnnotateNoOp);
HEDDLE_ALIAS(AnnotatePCQGet, AnnotateNoOp);
HEDDLE_ALIAS(AnnotatePCQPut, AnnotateNoOp);
HEDDLE_ALIAS(AnnotatePublishMemoryRange, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateTraceMemory, AnnotateNoOp);
HEDDLE_ALIAS(AnnotateUnpublishMemoryRange, AnnotateNoOp);
HEDDLE_ALIAS(__tsan_check_no_mutexes_held, AnnotateNoOp);
HEDDLE_ALIAS(__tsan_external_assign_tag, AnnotateNoOp);
HEDDLE_ALIAS(__tsan_external_register_header, AnnotateNoOp);
HEDDLE_ALIAS(__tsan_flush_memory, AnnotateNoOp);
HEDDLE_ALIAS(__tsan_set_fiber_name, AnnotateNoOp);

}  // namespace heddle::rt
