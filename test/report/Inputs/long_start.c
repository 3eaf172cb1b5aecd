// An update is lost after 260,000 events that are the same in every execution.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static volatile int progress;
static atomic_int limit, total;

static void* prepare(void* unused) {
  for (int round = 0; round < 260000; ++round) progress = round;
  return unused;
}

static void* add(void* unused) {
  const int before = total;
  total = before + 1;
  limit = 0;
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, prepare, 0);
  pthread_join(thread, 0);
  pthread_create(&thread, 0, add, 0);
  add(0);
  pthread_join(thread, 0);
  for (int round = 0; round < 300; ++round) assert(limit == 0);
  assert(total == 2);
}
