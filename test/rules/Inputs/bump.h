// Counts, and returns the count. With -DFAULT two threads can get the same. A macro, so that each method that
// uses it has a fault of its own.
#pragma once

#include <atomic>

#ifdef FAULT
#define BUMP(counter) (counter.exchange(counter.load() + 1) + 1)
#else
#define BUMP(counter) (counter.fetch_add(1) + 1)
#endif
