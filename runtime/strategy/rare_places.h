// For the part of a long execution in which a strategy has to be fair. Its loops have been tried thousands of
// times by then, and what follows them hardly at all. So threads are held back at places that few steps have
// reached, until no other can run or a budget of picks is spent.
#pragma once

#include <vector>

#include "base/index_map.h"
#include "base/random.h"
#include "schedule/strategy.h"

namespace heddle::rt {

// Where the thread is, with the caller: a lock is often taken in one helper for all its users.
uint64_t place_with_caller(const Thread& thread);

class RarePlaces {
 public:
  void begin();
  // For each pick. Those of `choices` that are not held back; never none.
  ThreadSet free_among(const ThreadSet& choices, const Thread& current, Random& random);

 private:
  IndexMap places_;
  std::vector<uint32_t> visits_;  // In this execution.
  ThreadSet held_;
  uint32_t picks_left_ = 0;  // During which a thread may be held.
  bool has_held_ = false;
};

}  // namespace heddle::rt
