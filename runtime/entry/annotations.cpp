// ThreadSanitizer's annotations, both <sanitizer/tsan_interface.h> and the older dynamic annotations.
#include <pthread.h>

#include "entry/access.h"
#include "entry/intercept.h"
#include "memory/happens_before.h"
#include "world/findings.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

constexpr unsigned kTryLockFailed = 1 << 5;

// The address may be an atomic's too, whose stores would replace the clock.
Sync& annotated_sync(const volatile void* address) {
  return sync_at(cell_of(address_of(address)), address_of(address) | kAddressLimit);
}

void annotate_acquire(const volatile void* address) {
  acquire(annotated_sync(address));
  record(EventKind::Acquire, address);
}

void annotate_release(const volatile void* address) {
  record(EventKind::Release, address);
  release(annotated_sync(address));
}

}  // namespace

HEDDLE_INTERCEPT(void, __tsan_acquire, void* address) { annotate_acquire(address); }
HEDDLE_INTERCEPT(void, __tsan_release, void* address) { annotate_release(address); }

// A lock of the program's own making. What it does inside is not checked.
HEDDLE_INTERCEPT(void, __tsan_mutex_pre_lock, void* /*lock*/, unsigned /*flags*/) { begin_quiet(); }
HEDDLE_INTERCEPT(void, __tsan_mutex_post_lock, void* lock, unsigned flags, int /*recursion*/) {
  end_quiet();
  if ((flags & kTryLockFailed) == 0) annotate_acquire(lock);
}
HEDDLE_INTERCEPT(int, __tsan_mutex_pre_unlock, void* lock, unsigned /*flags*/) {
  annotate_release(lock);
  begin_quiet();
  return 1;
}

HEDDLE_INTERCEPT(void, __tsan_mutex_pre_signal, void) { begin_quiet(); }
HEDDLE_ALIAS(__tsan_mutex_post_divert, __tsan_mutex_pre_signal);

HEDDLE_INTERCEPT(void, __tsan_ignore_thread_begin, void) {
  note_ignored_accesses();
  begin_quiet();
}
HEDDLE_ALIAS(AnnotateIgnoreReadsBegin, __tsan_ignore_thread_begin);
HEDDLE_ALIAS(AnnotateIgnoreWritesBegin, __tsan_ignore_thread_begin);

HEDDLE_INTERCEPT(void, __tsan_ignore_thread_end, void) { end_quiet(); }
HEDDLE_ALIAS(__tsan_mutex_post_unlock, __tsan_ignore_thread_end);
HEDDLE_ALIAS(__tsan_mutex_post_signal, __tsan_ignore_thread_end);
HEDDLE_ALIAS(__tsan_mutex_pre_divert, __tsan_ignore_thread_end);
HEDDLE_ALIAS(AnnotateIgnoreReadsEnd, __tsan_ignore_thread_end);
HEDDLE_ALIAS(AnnotateIgnoreWritesEnd, __tsan_ignore_thread_end);

HEDDLE_INTERCEPT(void, AnnotateHappensBefore, const char* /*file*/, int /*line*/,
                 const volatile void* address) {
  annotate_release(address);
}
HEDDLE_ALIAS(AnnotateRWLockReleased, AnnotateHappensBefore);

HEDDLE_INTERCEPT(void, AnnotateHappensAfter, const char* /*file*/, int /*line*/,
                 const volatile void* address) {
  annotate_acquire(address);
}
HEDDLE_ALIAS(AnnotateRWLockAcquired, AnnotateHappensAfter);

HEDDLE_INTERCEPT(void, AnnotateBenignRaceSized, const char* /*file*/, int /*line*/,
                 const volatile void* address, size_t size) {
  declare_benign(address, size);
}
HEDDLE_INTERCEPT(void, AnnotateBenignRace, const char* /*file*/, int /*line*/, const volatile void* address) {
  declare_benign(address, 1);
}

HEDDLE_INTERCEPT(void, AnnotateThreadName, const char* /*file*/, int /*line*/, const char* name) {
  pthread_setname_np(pthread_self(), name);
}

// These tell ThreadSanitizer of lifetimes for its deadlock prediction, or are ignored by it too.
HEDDLE_INTERCEPT(void, __tsan_mutex_create, void) {}
HEDDLE_ALIAS(__tsan_mutex_destroy, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateRWLockCreate, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateRWLockCreateStatic, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateRWLockDestroy, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateCondVarSignal, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateCondVarSignalAll, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateCondVarWait, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateNewMemory, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateMemoryIsInitialized, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateMemoryIsUninitialized, __tsan_mutex_create);
HEDDLE_ALIAS(AnnotateEnableRaceDetection, __tsan_mutex_create);

}  // namespace heddle::rt
