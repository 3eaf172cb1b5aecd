// Spin loops are scheduled fairly by every strategy. Only one that no thread can end is a livelock.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for strategy in auto random pct pos bounded dpor; do \
// RUN:   for name in atomic locked back_off; do EXECUTIONS=200 quiet $name --strategy $strategy; done; done
// RUN: EXECUTIONS=20 quiet plain --ignore data-race
// RUN: EXECUTIONS=3 quiet long_but_finite
// RUN: EXECUTIONS=1 quiet checksum
// RUN: EXECUTIONS=5 finds livelock endless
// RUN: finds assertion gives_up
#include <stdatomic.h>

#include "Inputs/cases.h"

atomic_int flag;
volatile int plain;
int guarded;
pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

void spin(void) { while (!flag) {} }
void set(void) { flag = 1; }
void spin_plain(void) { while (!plain) {} }
void set_plain(void) { plain = 1; }
void look_often(void) { for (int look = 0; look < 50000; ++look) assert(flag == 0); }

void spin_locked(void) {
  for (int seen = 0; !seen; pthread_mutex_unlock(&locks[0])) {
    pthread_mutex_lock(&locks[0]);
    seen = guarded;
  }
}
void set_locked(void) { pthread_mutex_lock(&locks[0]); guarded = 1; pthread_mutex_unlock(&locks[0]); }

void take_both(int first) {
  for (;; pthread_mutex_unlock(&locks[first])) {
    pthread_mutex_lock(&locks[first]);
    if (pthread_mutex_trylock(&locks[!first]) == 0) break;
  }
  pthread_mutex_unlock(&locks[0]);
  pthread_mutex_unlock(&locks[1]);
}
void upwards(void) { take_both(0); }
void downwards(void) { take_both(1); }

// Fairness alone would never let it reach the end of its loop.
void spin_briefly(void) {
  for (int look = 0; look < 100 && !flag; ++look) {}
  assert(flag);
}

// It writes nothing either, but is no spin loop.
char large[16 << 20];
void add_up(void) {
  int sum = 0;
  for (size_t at = 0; at < sizeof large; ++at) sum += large[at];
  assert(sum == 0);
}

int main(int argc, char** argv) {
  CASE(atomic) both(spin, set);
  CASE(plain) both(spin_plain, set_plain);
  CASE(locked) both(spin_locked, set_locked);
  CASE(back_off) both(upwards, downwards);
  CASE(long_but_finite) both(look_often, look_often);
  CASE(checksum) both(add_up, set);
  CASE(endless) both(spin, set_plain);
  CASE(gives_up) both(spin_briefly, set);
}
