// PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010): the thread of the highest random
// priority runs, and at depth - 1 random steps the running thread drops to the bottom.
//
// Departures: the depth is drawn for each execution, from 1 to 6; the number of steps is that of the
// execution before; a thread that yields or spins drops too.
#pragma once

#include <vector>

#include "strategy/randomised.h"

namespace heddle::rt {

class Pct final : public Randomised {
 public:
  using Randomised::Randomised;

  bool begin() override;
  ThreadId pick_thread(const Candidates& candidates) override;

 private:
  std::vector<int32_t> priorities_;
  std::vector<uint32_t> change_points_;  // The next one last.
  int32_t lowest_ = 0;
};

}  // namespace heddle::rt
