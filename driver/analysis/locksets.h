// The locks that a thread holds at each event (Savage et al., Eraser, SOSP 1997), kept as critical sections,
// so that a lock held throughout differs from one that was released and taken again.
#pragma once

#include <vector>

#include "analysis/events.h"

namespace heddle {

struct CriticalSection {
  uint64_t lock = 0;
  EventIndex begin = kNoEvent;
  EventIndex end = kNoEvent;  // If it is never released.
  ThreadId thread = 0;
  bool shared = false;

  bool excludes(const CriticalSection& other) const {
    return lock == other.lock && !(shared && other.shared);
  }
};

class Locksets {
 public:
  explicit Locksets(Events events);

  const std::vector<CriticalSection>& sections() const { return sections_; }

  // Indices into sections(), outermost first. A Lock is not yet inside its own section; an Unlock still is.
  std::span<const uint32_t> held(EventIndex event) const;
  // The same for events that have the same sections. Less than set_count().
  uint32_t set_of(EventIndex event) const { return set_of_[event]; }
  size_t set_count() const { return set_starts_.size() - 1; }

  // Whether a lock that is held all the way from `first` to `last` keeps `other` from coming between them.
  bool keeps_out(EventIndex first, EventIndex last, EventIndex other) const;
  bool exclude(EventIndex one, EventIndex other) const { return keeps_out(one, one, other); }

 private:
  uint32_t add_set(const std::vector<uint32_t>& sections);

  std::vector<CriticalSection> sections_;
  std::vector<uint32_t> set_of_;
  std::vector<uint32_t> set_starts_{0, 0};  // Into members_. Set 0 is empty.
  std::vector<uint32_t> members_;
};

}  // namespace heddle
