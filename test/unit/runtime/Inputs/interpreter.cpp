// A harness whose one thunk interprets its arguments, and reports all that it has seen as its result.
// With arguments it is a whole program: see run_as_program.
#include <heddle/abi/harness.h>
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "instructions.h"

namespace {

struct Object {
  std::atomic<int> value{0};
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  int guarded = 0;
  int signals = 0;
  void* block = nullptr;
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

// Larger than what a snapshot copies at once.
constexpr size_t kBufferBytes = 160 << 10;
char* buffer;

// Parts of one to six kilobytes, most of which overlap others.
int use_buffer(Instruction instruction, unsigned choice) {
  char* part = buffer + 8192 + choice / 2 % 5 * 1500;
  const bool writes = choice % 2 == 0;
  if (instruction == kPoke) return writes ? *part = 2 : *part;
  const size_t size = 1000 + choice / 10 % 6 * 1000;
  if (writes) return *static_cast<char*>(std::memset(part, 1, size));
  return std::memcmp(part, buffer + kBufferBytes - size, size) != 0 ? 1 : 0;
}

int replace_block(Object& object) {
  pthread_mutex_lock(&object.mutex);
  std::free(object.block);
  object.block = std::malloc(24);
  return unlocking(object, static_cast<int>(reinterpret_cast<uintptr_t>(object.block) / 64 % 8));
}

int compute(unsigned thousands) {
  const std::vector<int> own(1000, 1);
  int sum = 0;
  for (unsigned round = 0; round < thousands; ++round) {
    for (const volatile int& value : own) sum += value;
  }
  return sum % 7;
}

thread_local int local_count;
std::thread* helper;
std::string helper_results;

int run_one(Instruction instruction, unsigned operand) {
  switch (instruction) {
    case kRace: return race(operand), 0;
    case kReplaceBlock: return replace_block(objects[operand]);
    case kCountLocally: return ++local_count;
    case kPrint: return std::printf("%d\n", objects[operand].value.load());
    case kJoinHelper:
      return helper == nullptr ? 0 : (helper->join(), static_cast<int>(helper_results.size()));
    case kFill:
    case kPoke: return use_buffer(instruction, operand);
    case kCompute: return compute(operand);
    default: return execute(instruction, objects[operand], objects[1 - operand]);
  }
}

void run(const unsigned char* program, size_t size, std::string& results) {
  for (size_t at = 0; at < size; at += 2) {
    const auto instruction = static_cast<Instruction>(program[at]);
    if (instruction == kStartHelper) {
      const std::vector<unsigned char> rest(program + at + 2, program + size);
      helper = new std::thread([rest] { run(rest.data(), rest.size(), helper_results); });
      return;
    }
    if (buffer == nullptr && (instruction == kFill || instruction == kPoke))
      buffer = static_cast<char*>(std::malloc(kBufferBytes));
    const int result = run_one(instruction, program[at + 1]);
    results += static_cast<char>('a' + result);
    if (instruction == kSkipIfSet && result != 0) at += 2;
  }
}

void interpret(const unsigned char* program, size_t size) {
  std::string results;
  __heddle_call_begin();
  run(program, size, results);
  __heddle_call_end();
  __heddle_call_result(results.data(), results.size());
}

// Each argument is a thread's instructions, with 1 added to each byte. The exit status is a hash of the
// results.
int run_as_program(std::vector<std::string> programs) {
  buffer = static_cast<char*>(std::malloc(kBufferBytes));
  std::vector<std::string> results(programs.size());
  std::vector<std::thread> threads;
  for (size_t index = 0; index < programs.size(); ++index) {
    for (char& byte : programs[index]) --byte;
    threads.emplace_back(run, reinterpret_cast<const unsigned char*>(programs[index].data()),
                         programs[index].size(), std::ref(results[index]));
  }
  size_t hash = 0;
  for (size_t index = 0; index < programs.size(); ++index) {
    threads[index].join();
    hash = hash * 31 + std::hash<std::string>()(results[index]);
  }
  return static_cast<int>(1 + hash % 250);
}

}  // namespace

int main(int count, char** words) {
  static constexpr HeddleThunk kThunks[] = {interpret};
  sem_init(&permits, 0, 0);
  if (count > 1) return run_as_program({words + 1, words + count});
  __heddle_run_harness(kThunks, 1);
}
