// Finds, for an access, the accesses of other threads that it might be reordered with.
#pragma once

#include <unordered_map>
#include <vector>

#include "analysis/recording.h"

namespace heddle {

// One flag for each event. An empty one chooses every event.
using EventFilter = std::vector<bool>;

class Neighbours {
 public:
  // Only the chosen accesses are found. Keeps references.
  Neighbours(const Recording& recording, const EventFilter& chosen)
      : recording_(recording), chosen_(chosen) {}

  // Of each instruction that conflicts with the access, the nearest execution by another thread on either
  // side.
  std::vector<EventIndex> of(EventIndex access);

 private:
  struct Run {  // Of executions by one thread, with none by another between.
    EventIndex first;
    EventIndex last;
  };
  using Instruction = std::vector<Run>;

  const std::vector<Instruction>& instructions_at(LocationId location);

  const Recording& recording_;
  const EventFilter& chosen_;
  std::unordered_map<LocationId, std::vector<Instruction>> instructions_;
};

// Tells instructions, and the calls that led to them, apart.
inline uint64_t instruction_of(const Event& event) {
  return combine(combine(event.context, event.site), static_cast<uint64_t>(event.kind));
}

// At most `limit` of them, evenly spread, with the first and the last.
template <class Item>
std::vector<Item> spread(const std::vector<Item>& items, size_t limit) {
  if (items.size() <= limit) return items;
  std::vector<Item> sample;
  for (size_t index = 0; index < limit; ++index)
    sample.push_back(items[index * (items.size() - 1) / (limit - 1)]);
  return sample;
}

}  // namespace heddle
