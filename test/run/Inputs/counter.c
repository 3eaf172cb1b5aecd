// Threads add to a counter, ROUNDS times each; under a lock if LOCKED is defined.
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int counter;
static int rounds = 1;

static void* add(void* unused) {
  for (int round = 0; round < rounds; ++round) {
#ifdef LOCKED
    pthread_mutex_lock(&mutex);
#endif
    counter = counter + 1;
#ifdef LOCKED
    pthread_mutex_unlock(&mutex);
#endif
  }
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1) rounds = atoi(argv[1]);
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index) pthread_create(&threads[index], NULL, add, NULL);
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
  printf("counted %d\n", counter);
  assert(counter == 2 * rounds);
  return 0;
}
