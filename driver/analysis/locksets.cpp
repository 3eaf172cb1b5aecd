#include "analysis/locksets.h"

#include <algorithm>

namespace heddle {

Locksets::Locksets(Events events) {
  struct Holder {
    std::vector<uint32_t> sections;
    uint32_t set = 0;
  };
  std::vector<Holder> holders;
  set_of_.reserve(events.size());
  for (EventIndex index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (event.thread >= holders.size()) holders.resize(event.thread + 1);
    Holder& holder = holders[event.thread];
    set_of_.push_back(holder.set);
    if (takes_lock(event.kind)) {
      holder.sections.push_back(static_cast<uint32_t>(sections_.size()));
      sections_.push_back(
          {event.address, index, kNoEvent, event.thread, event.kind == EventKind::LockShared});
      holder.set = add_set(holder.sections);
    } else if (drops_lock(event.kind)) {
      const auto open = std::find_if(holder.sections.rbegin(), holder.sections.rend(), [&](uint32_t section) {
        return sections_[section].lock == event.address;
      });
      if (open == holder.sections.rend()) continue;
      sections_[*open].end = index;
      holder.sections.erase(std::next(open).base());
      holder.set = add_set(holder.sections);
    }
  }
}

uint32_t Locksets::add_set(const std::vector<uint32_t>& sections) {
  // A thread that takes thousands of locks must not cost their square. Its outer locks are then not seen.
  constexpr size_t kMostHeld = 32;
  if (sections.empty()) return 0;
  const auto kept = std::span(sections).last(std::min(sections.size(), kMostHeld));
  members_.insert(members_.end(), kept.begin(), kept.end());
  set_starts_.push_back(static_cast<uint32_t>(members_.size()));
  return static_cast<uint32_t>(set_starts_.size() - 2);
}

std::span<const uint32_t> Locksets::held(EventIndex event) const {
  const uint32_t set = set_of_[event];
  return std::span(members_).subspan(set_starts_[set], set_starts_[set + 1] - set_starts_[set]);
}

bool Locksets::keeps_out(EventIndex first, EventIndex last, EventIndex other) const {
  for (const uint32_t mine : held(first)) {
    if (sections_[mine].end < last) continue;
    for (const uint32_t theirs : held(other)) {
      if (sections_[mine].excludes(sections_[theirs])) return true;
    }
  }
  return false;
}

}  // namespace heddle
