// Holds back every thread that reaches one of a few sites, until nothing else can run.
//
// PCT and POS choose among threads, so their odds fall with every thread that is added. A bug is a property
// of the code, though: "all writers stop before their second store" is one choice among sites, however many
// writers there are. The idea is that of active testing (RaceFuzzer; Sen, PLDI 2008), which pauses at a known
// race. Here any site may be drawn, and those that raced or that the plan points at are drawn more often.
#pragma once

#include <vector>

#include "base/index_map.h"
#include "strategy/randomised.h"

namespace heddle::rt {

class Hold final : public Randomised {
 public:
  explicit Hold(const Plan& plan);

  bool begin() override;
  ThreadId pick_thread(const Candidates& candidates) override;

 private:
  bool holds(const Thread& thread);

  IndexMap focus_;
  IndexMap places_seen_;
  ThreadSet held_;
  uint64_t salt_ = 0;
  uint32_t odds_ = 0;        // One place in so many holds threads,
  uint32_t strictness_ = 0;  // and lets all but one in so many pass.
  uint32_t stride_ = 0;
};

}  // namespace heddle::rt
