// Partial order sampling (Yuan, Yang and Gu, CAV 2018): each pending operation has a random priority, the
// highest runs, and those that conflict with it are given new ones.
//
// Departure: operations conflict if they start at the same address, whatever their sizes.
#pragma once

#include <vector>

#include "strategy/randomised.h"

namespace heddle::rt {

class Pos final : public Randomised {
 public:
  using Randomised::Randomised;

  bool begin() override;
  ThreadId pick_thread(const Candidates& candidates) override;

 private:
  std::vector<uint64_t> priorities_;
};

}  // namespace heddle::rt
