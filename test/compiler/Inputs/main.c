#include <pthread.h>

void* increment(void*);
int total(void);

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, increment, 0);
  increment(0);
  pthread_join(thread, 0);
  return total() == 2 ? 0 : 1;
}
