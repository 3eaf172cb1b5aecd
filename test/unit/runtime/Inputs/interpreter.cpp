// A harness whose one thunk interprets its arguments, and reports all that it has seen as its result.
#include <heddle/abi/harness.h>
#include <pthread.h>
#include <semaphore.h>

#include <atomic>

#include "instructions.h"

namespace {

struct Object {
  std::atomic<int> value{0};
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  int guarded = 0;
  int signals = 0;
};

Object objects[2];
pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
int under_rwlock;
sem_t permits;

int unlocking(Object& object, int result) {
  pthread_mutex_unlock(&object.mutex);
  return result;
}

int execute_locked(Instruction instruction, Object& object, Object& other) {
  pthread_mutex_lock(&object.mutex);
  if (instruction == kNestedLocks) {
    pthread_mutex_lock(&other.mutex);
    return unlocking(object, unlocking(other, ++other.guarded));
  }
  if (instruction == kAwait && object.signals == 0) pthread_cond_wait(&object.changed, &object.mutex);
  if (instruction == kSignal && ++object.signals > 0) pthread_cond_signal(&object.changed);
  return unlocking(object, ++object.guarded);
}

int execute(Instruction instruction, Object& object, Object& other) {
  int expected = 0;
  switch (instruction) {
    case kLoad:
    case kSkipIfSet: return object.value;
    case kStore: return object.value = 5;
    case kAdd: return ++object.value;
    case kCompareExchange: return object.value.compare_exchange_strong(expected, 3) ? 1 : 0;
    case kTryLockedAdd:
      return pthread_mutex_trylock(&object.mutex) == 0 ? unlocking(object, ++object.guarded) : 0;
    case kSharedRead:
    case kExclusiveAdd:
      instruction == kSharedRead ? pthread_rwlock_rdlock(&rwlock) : pthread_rwlock_wrlock(&rwlock);
      expected = instruction == kSharedRead ? under_rwlock : ++under_rwlock;
      expected += object.value;
      pthread_rwlock_unlock(&rwlock);
      return expected;
    case kTakePermit: return sem_wait(&permits);
    case kGivePermit: return sem_post(&permits);
    case kOnce: {
      static const int first = ++object.value;
      return first;
    }
    default: return execute_locked(instruction, object, other);
  }
}

alignas(8) volatile char unguarded[8];

void race(unsigned choice) {
  volatile char* place = &unguarded[choice % 8];
  auto* half = reinterpret_cast<volatile int*>(&unguarded[choice & 4]);
  switch (choice / 8 % 6) {
    case 0: *place = 1; break;
    case 1: *place = 2; break;
    case 2: *half = 3; break;
    case 3: static_cast<void>(*place + 0); break;
    case 4: static_cast<void>(*half + 0); break;
    default: __atomic_fetch_add(place, 1, __ATOMIC_RELAXED);
  }
}

void interpret(const unsigned char* program, size_t size) {
  __heddle_call_begin();
  for (size_t at = 0; at < size; at += 2) {
    const auto instruction = static_cast<Instruction>(program[at]);
    if (instruction == kRace) {
      race(program[at + 1]);
      continue;
    }
    const int result = execute(instruction, objects[program[at + 1]], objects[1 - program[at + 1]]);
    const char letter = static_cast<char>('a' + result);
    __heddle_call_result(&letter, 1);
    if (instruction == kSkipIfSet && result != 0) at += 2;
  }
  __heddle_call_end();
}

}  // namespace

int main() {
  static constexpr HeddleThunk kThunks[] = {interpret};
  sem_init(&permits, 0, 0);
  __heddle_run_harness(kThunks, 1);
}
