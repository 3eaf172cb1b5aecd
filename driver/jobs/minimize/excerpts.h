// Small tests cut out of a large one: a few consecutive calls of a few threads, after a sequential prefix
// made of what came before them. Whether a history of thousands of overlapping calls is linearizable cannot
// be decided, but for an excerpt it can.
#pragma once

#include "classes/lift/lift.h"
#include "scenario/order.h"
#include "support/delta.h"
#include "support/random.h"

namespace heddle {

class Excerpts {
 public:
  // Keeps a reference to both.
  Excerpts(const ClassModel& model, const LiftedTest& lifted, uint64_t seed);

  // Those near the failure and with few threads come more often. Each is easily judged, or else empty.
  Draft next();

 private:
  enum class History : uint8_t { None, OwnThreads, BeforeWindow, All };

  // By their ids.
  struct Arrangement {
    Items prefix;
    std::vector<Items> threads;
    Items suffix;
  };

  Draft draft_of(Arrangement excerpt) const;
  void add_makers(Arrangement& excerpt) const;
  Items pick_threads(size_t moment, size_t count);
  Items pick_window(size_t thread, size_t moment, size_t length, bool from_start) const;
  Items history_of(const Arrangement& excerpt, History history, size_t moment) const;
  void observe(Scenario& scenario) const;

  const ClassModel& model_;
  const LiftedTest& lifted_;
  StepOrder steps_;
  Arrangement whole_;
  Items order_;                      // By when they ended. A moment is an index into this.
  std::vector<size_t> moment_of_;    // By id.
  std::vector<uint32_t> thread_of_;  // Likewise.
  size_t failure_ = 0;               // The moment of the last call that got anywhere.
  Random random_;
  uint64_t made_ = 0;
};

}  // namespace heddle
