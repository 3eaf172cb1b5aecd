#include "analysis/locations.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace heddle {
namespace {

// Freed blocks stay until their memory is used again, so that a use after free has its block.
class HeapMap {
 public:
  explicit HeapMap(std::vector<HeapBlock>& blocks) : blocks_(blocks) {}

  void allocate(const Event& event, EventIndex index) {
    const uint32_t below = find(event.address);
    auto old = by_address_.lower_bound(below == kNowhere ? event.address : blocks_[below].address);
    while (old != by_address_.end() && old->first < event.address + std::max<uint64_t>(event.value, 1)) {
      blocks_[old->second].reused = true;
      old = by_address_.erase(old);
    }
    by_address_.emplace_hint(old, event.address, blocks_.size());
    blocks_.push_back({event.address, event.value, index});
  }

  uint32_t find(uint64_t address) const {
    auto above = by_address_.upper_bound(address);
    if (above == by_address_.begin()) return kNowhere;
    const HeapBlock& block = blocks_[(--above)->second];
    return address - block.address < std::max<uint64_t>(block.size, 1) ? above->second : kNowhere;
  }

 private:
  std::vector<HeapBlock>& blocks_;
  std::map<uint64_t, uint32_t> by_address_;
};

}  // namespace

Locations::Locations(Events events, const std::function<bool(const Event&)>& is_of_container)
    : events_(events), location_of_(events.size(), kNowhere) {
  HeapMap heap(blocks_);
  llvm::DenseMap<uint64_t, LocationId> by_address;
  const auto is_stale = [this](const Location& known) {
    return known.block != kNowhere && blocks_[known.block].reused;
  };
  for (EventIndex index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (event.kind == EventKind::Allocate) {
      heap.allocate(event, index);
      blocks_.back().is_of_container = is_of_container && is_of_container(event);
    } else if (event.kind == EventKind::Free) {
      if (const uint32_t block = heap.find(event.address); block != kNowhere) blocks_[block].freed = index;
    } else if (can_conflict(event.kind) || takes_lock(event.kind)) {
      const auto [entry, fresh] = by_address.try_emplace(event.address & INT64_MAX);
      if (fresh || is_stale(locations_[entry->second])) {
        entry->second = static_cast<LocationId>(locations_.size());
        locations_.push_back({event.address, heap.find(event.address), event.thread});
      }
      Location& location = locations_[entry->second];
      location.shared |= location.first_thread != event.thread;
      location.written |= modifies(event.kind);
      location_of_[index] = entry->second;
      if (is_of_container && is_memory_access(event.kind) && event.size == sizeof(void*) &&
          event.in_own_stack == 0)
        note_pointer(entry->second, heap.find(event.value));
    }
  }
  group_events();
}

// Chains stay one link long where they can, since the nodes of a list point to each other.
void Locations::note_pointer(LocationId place, uint32_t target) {
  if (target == kNowhere || !blocks_[target].is_of_container || blocks_[target].holder != kNowhere) return;
  const Location& holder = outermost(place);
  if (holder.block != target) blocks_[target].holder = static_cast<LocationId>(&holder - locations_.data());
}

const Location& Locations::outermost(LocationId location) const {
  while (locations_[location].block != kNowhere && blocks_[locations_[location].block].holder != kNowhere)
    location = blocks_[locations_[location].block].holder;
  return locations_[location];
}

void Locations::group_events() {
  starts_.assign(locations_.size() + 1, 0);
  for (const LocationId location : location_of_) {
    if (location != kNowhere) ++starts_[location + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  grouped_.resize(starts_.back());
  std::vector<uint32_t> next = starts_;
  for (EventIndex index = 0; index < location_of_.size(); ++index) {
    if (location_of_[index] != kNowhere) grouped_[next[location_of_[index]]++] = index;
  }
}

bool Locations::is_contended(EventIndex event) const {
  const LocationId location = location_of_[event];
  return location != kNowhere && locations_[location].shared && locations_[location].written &&
         can_conflict(events_[event].kind);
}

std::span<const EventIndex> Locations::events_at(LocationId location) const {
  return std::span(grouped_).subspan(starts_[location], starts_[location + 1] - starts_[location]);
}

bool Locations::same_object(LocationId one, LocationId other) const {
  constexpr uint64_t kNear = 256;
  const Location& first = outermost(one);
  const Location& second = outermost(other);
  if (first.block != kNowhere || second.block != kNowhere) return first.block == second.block;
  return std::max(first.address, second.address) - std::min(first.address, second.address) < kNear;
}

}  // namespace heddle
