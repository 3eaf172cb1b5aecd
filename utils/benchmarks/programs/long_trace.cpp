// Four threads that each make five events a round on a striped table. SPLIT divides the critical section.
#include <pthread.h>

#include <cstdlib>

namespace {

constexpr int kStripes = 64;
constexpr int kSlots = 4096;

pthread_mutex_t locks[kStripes];
long slots[kSlots];
long totals[kStripes];

void add(long key) {
  pthread_mutex_t* lock = &locks[key % kStripes];
  pthread_mutex_lock(lock);
  const long seen = slots[key % kSlots];
#ifdef SPLIT
  if (key % 1000 == 0) {
    pthread_mutex_unlock(lock);
    pthread_mutex_lock(lock);
  }
#endif
  slots[key % kSlots] = seen + 1;
  totals[key % kStripes] = key;
  pthread_mutex_unlock(lock);
}

void* work(void* argument) {
  const long rounds = *static_cast<long*>(argument);
  for (long round = 0; round < rounds; ++round) add(round);
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  pthread_t threads[4];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, work, &rounds);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}
