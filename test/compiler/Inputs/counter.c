// Loses an increment unless built with -DFIXED.
#include <stdatomic.h>

static atomic_int counter;

void* increment(void* unused) {
#ifdef FIXED
  counter += 1;
#else
  counter = counter + 1;
#endif
  return unused;
}

int total(void) { return counter; }
