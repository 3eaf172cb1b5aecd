// The first argument chooses a fault. -DEDITED moves the lines and adds checks that hold.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) (condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort())

static const char* fault;
static atomic_int value, ready;
static int *cell, hits, misses;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static int is(const char* name) { return strcmp(fault, name) == 0; }

#ifdef EDITED
#line 100
#endif

static void await_ready(void) {
  if (ready) return;
  pthread_mutex_lock(&mutex);
  pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}
static void load(void) { await_ready(); }
static void save(void) { await_ready(); }

static void acquire(pthread_mutex_t* lock) { pthread_mutex_lock(lock); }
static void nest(pthread_mutex_t* outer, pthread_mutex_t* inner) {
  acquire(outer);
  acquire(inner);
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
}

static int has_one(void) { return value == 1; }
static int has_seven(void) { return value == 7; }
static void spin(void) {
  while (!has_one() && !has_seven()) continue;
}

static void count(void) {
  if (is("hits")) ++hits;
  if (is("misses")) ++misses;
}

static void* work(void* unused) {
  count();
  if (is("cycle")) nest(&other_mutex, &mutex);
  value = 1;
  value = 2;
  ready = 1;
  pthread_cond_signal(&changed);
  return unused;
}

int main(int argc, char** argv) {
  fault = argv[1];
  pthread_t thread;
  if (is("freed")) free(cell = malloc(sizeof *cell));
  pthread_create(&thread, NULL, work, NULL);
  count();
  const int v = value;
#ifdef EDITED
  assert(v != 3);
  CHECK(v < 9);
#endif
  if (is("one")) assert(v != 1);
  if (is("two")) assert(v != 2);
  if (is("low")) CHECK(v > 0);
  if (is("high")) CHECK(v < 2);
  if ((is("null") || is("freed")) && v == 1) printf("%d\n", *cell);
  if (is("load")) load();
  if (is("save")) save();
  if (is("cycle")) nest(&mutex, &other_mutex);
  if (is("spin")) spin();
  return pthread_join(thread, NULL);
}
