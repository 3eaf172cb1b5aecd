// Which accesses of a trace touch the same memory. A location is an address during the life of one heap
// block; accesses that overlap without starting at the same address are not matched.
#pragma once

#include <functional>
#include <vector>

#include "analysis/events.h"

namespace heddle {

using LocationId = uint32_t;
inline constexpr uint32_t kNowhere = UINT32_MAX;

struct HeapBlock {
  uint64_t address = 0;
  uint64_t size = 0;
  EventIndex allocated = kNoEvent;
  EventIndex freed = kNoEvent;
  bool reused = false;
  bool is_of_container = false;
  LocationId holder = kNowhere;  // If so: where a pointer to it was first seen.
};

struct Location {
  uint64_t address = 0;
  uint32_t block = kNowhere;  // Index into blocks(), if it is on the heap.
  ThreadId first_thread = 0;
  bool shared = false;  // More than one thread touches it.
  bool written = false;
};

class Locations {
 public:
  // `is_of_container` is asked of each Allocate event.
  explicit Locations(Events events, const std::function<bool(const Event&)>& is_of_container = nullptr);

  size_t size() const { return locations_.size(); }
  const Location& operator[](LocationId location) const { return locations_[location]; }
  const std::vector<HeapBlock>& blocks() const { return blocks_; }

  // Of an access or a Lock, and otherwise kNowhere.
  LocationId of(EventIndex event) const { return location_of_[event]; }
  // Whether the event is an access to something that threads share and that one of them changes.
  bool is_contended(EventIndex event) const;
  // In order.
  std::span<const EventIndex> events_at(LocationId location) const;

  // A guess at whether they are in one atomic set: members of one object, or of what its containers hold. An
  // object is one block, or else memory close together.
  bool same_object(LocationId one, LocationId other) const;

 private:
  void note_pointer(LocationId place, uint32_t target);
  const Location& outermost(LocationId location) const;
  void group_events();

  Events events_;
  std::vector<Location> locations_;
  std::vector<HeapBlock> blocks_;
  std::vector<LocationId> location_of_;
  std::vector<uint32_t> starts_;  // Into grouped_.
  std::vector<EventIndex> grouped_;
};

}  // namespace heddle
