// States that ten calls do not reach: a block that is full, a table about to grow, keys that share a bucket.
// One traced execution repeats a call, and shows in which rounds it takes a path that nothing has taken
// before.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "classes/class_under_test.h"

namespace heddle {

// What becomes of a call's first argument from round to round.
enum class Keys : uint8_t {
  Same,
  Counted,  // 1, 2, 3: they fill a table evenly, even under a hash that does nothing.
  Uneven,   // Some buckets overflow while others have room.
};

struct Repeat {
  Step call;
  Keys keys = Keys::Same;

  Step in_round(const ClassModel& model, uint32_t round) const;
};

// None if it uses a handle up.
std::vector<Repeat> repeats_of(const ClassModel& model, const Step& call);

struct CallPaths {
  std::vector<std::vector<SiteId>> paths;  // Of each call that returned: its sites, sorted.
  uint64_t work = 0;
};

// Of the calls of a prefix from `first` on. For tasks, as is the next.
CallPaths trace_calls(const ClassUnderTest& subject, Worker& worker, const Scenario& state, uint32_t first);
CallPaths run_rounds(const ClassUnderTest& subject, Worker& worker, Scenario state, const Repeat& repeat);

}  // namespace heddle
