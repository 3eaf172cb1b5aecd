// <threads.h> is scheduled like pthreads.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: quiet locked
// RUN: finds data-race unlocked
#include <threads.h>

#include "Inputs/cases.h"

mtx_t mutex;
cnd_t changed;
once_flag once = ONCE_FLAG_INIT;
tss_t key;
int locks = 1, count;

void make_key(void) { tss_create(&key, NULL); }

int add(void* amount) {
  call_once(&once, make_key);
  tss_set(key, amount);
  thrd_sleep(&(struct timespec){.tv_nsec = 1000}, NULL);
  if (locks) mtx_lock(&mutex);
  count += *(int*)tss_get(key);
  if (locks) mtx_unlock(&mutex);
  cnd_signal(&changed);
  thrd_exit(-*(int*)amount);
}

int main(int argc, char** argv) {
  CASE(unlocked) locks = 0;
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  int amounts[] = {1, 2}, result;
  thrd_t first, second;
  thrd_create(&first, add, &amounts[0]);
  thrd_create(&second, add, &amounts[1]);
  mtx_lock(&mutex);
  while (count != 3) cnd_wait(&changed, &mutex);
  mtx_unlock(&mutex);
  thrd_join(first, NULL);
  thrd_join(second, &result);
  assert(result == -2);
}
