// A table of named cases, and a way to run functions side by side.
#pragma once

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) if (strcmp(argv[argc - 1], #name) == 0)

static inline void* call_routine(void* routine) {
  ((void (*)(void))routine)();
  return NULL;
}

static inline pthread_t start(void (*routine)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, call_routine, (void*)routine);
  return thread;
}

static inline void both(void (*first)(void), void (*second)(void)) {
  pthread_t one = start(first), two = start(second);
  pthread_join(one, NULL);
  pthread_join(two, NULL);
}
