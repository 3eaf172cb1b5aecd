// A race and a failure among 100,000 events, with markup in everything that reaches a report.
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static const char* text = "</script><img src=x onerror=document.title=1> ]]> &amp; \033[2J \xff";
static int shared;
static volatile int busy[2];

static void* add(void* slot) {
  for (int round = 0; round < 50000; ++round) *(volatile int*)slot = round;
  shared = shared + 1;  // </script><img src=x onerror=document.title=1>
  return NULL;
}

int main(void) {
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index) pthread_create(&threads[index], NULL, add, (void*)&busy[index]);
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
  puts(text);
  assert(shared == 2 && "<b>{0}[x](1)</b>");
  return 0;
}
