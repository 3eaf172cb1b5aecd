// The ticks of a snapshot, but for those in shadow memory. Each execution starts above the ticks of the one
// before it, so a restore shifts them all by as much as stale_tick has risen.
#pragma once

#include <cstdint>

#include "base/mapped_array.h"
#include "world/vector_clock.h"

namespace heddle::rt {

class SavedTicks {
 public:
  void start();
  void save();
  void clear();
  // After the World and its scratch memory have been put back, and stale_tick raised.
  void restore() const;

 private:
  struct Block {
    Ticks ticks;
    Ticks* place;
  };

  void save(uint32_t* first, size_t count);

  MappedArray<Block> blocks_;
  uint32_t stale_tick_ = 0;
};

}  // namespace heddle::rt
