#include "analysis/patterns.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>

namespace heddle {
namespace {

constexpr size_t kInstancesOfAPair = 24;
constexpr size_t kRememberedLocations = 12;

struct LocalPair {
  EventIndex first;
  EventIndex second;
};

// Each access of a unit, with the unit's latest read and write of that location and of others in its object.
void for_each_local_pair(const Recording& recording, llvm::function_ref<void(LocalPair)> visit) {
  const Locations& locations = recording.locations;
  std::vector<std::vector<EventIndex>> recent;
  for (EventIndex index = 0; index < recording.events.size(); ++index) {
    if (!locations.is_contended(index)) continue;
    const Event& event = recording.events[index];
    if (event.thread >= recent.size()) recent.resize(event.thread + 1);
    std::vector<EventIndex>& earlier = recent[event.thread];
    if (!earlier.empty() && !recording.units.same(earlier.back(), index)) earlier.clear();
    for (const EventIndex first : earlier) {
      if (locations.same_object(locations.of(first), locations.of(index))) visit({first, index});
    }
    std::erase_if(earlier, [&](EventIndex first) {
      return locations.of(first) == locations.of(index) &&
             modifies(recording.events[first].kind) == modifies(event.kind);
    });
    if (earlier.size() == kRememberedLocations) earlier.erase(earlier.begin());
    earlier.push_back(index);
  }
}

// The accesses that the unit of `member` makes to a location.
std::vector<EventIndex> accesses_in_unit(const Recording& recording, EventIndex member, LocationId location) {
  constexpr size_t kMostAccesses = 4;
  constexpr size_t kMostPassed = 256;
  const Unit& unit = recording.units.of(member);
  const std::span<const EventIndex> events = recording.locations.events_at(location);
  std::vector<EventIndex> found;
  size_t passed = 0;
  for (auto event = std::ranges::lower_bound(events, unit.first);
       event != events.end() && *event <= unit.last && found.size() < kMostAccesses && passed++ < kMostPassed;
       ++event) {
    if (recording.units.same(*event, member) && can_conflict(recording.events[*event].kind))
      found.push_back(*event);
  }
  return found;
}

EventIndex span_of(const AccessPattern& pattern) {
  const auto [least, most] =
      std::minmax({pattern.first, pattern.after_first, pattern.before_second, pattern.second});
  return most - least;
}

class PatternFinder {
 public:
  PatternFinder(const Recording& recording, const EventFilter& impacted)
      : recording_(recording),
        impacted_(impacted),
        any_(recording, every_event_),
        changed_(recording, impacted) {}

  PatternSearch run() {
    llvm::MapVector<uint64_t, std::vector<LocalPair>> pairs;
    for_each_local_pair(recording_, [&](LocalPair pair) {
      const uint64_t instructions =
          combine(instruction_of(event(pair.first)), instruction_of(event(pair.second)));
      pairs[combine(instructions, is_impacted(pair) ? 1 : 0)].push_back(pair);
    });
    for (const auto& [instructions, instances] : pairs) {
      for (const LocalPair pair : spread(instances, kInstancesOfAPair)) complete(pair);
    }
    PatternSearch search;
    search.considered = considered_.size();
    for (const auto& [sites, pattern] : closest_) search.feasible.push_back(pattern);
    return search;
  }

 private:
  const Event& event(EventIndex index) const { return recording_.events[index]; }
  bool conflict(EventIndex one, EventIndex other) const {
    return modifies(event(one).kind) || modifies(event(other).kind);
  }
  bool is_impacted(LocalPair pair) const {
    return impacted_.empty() || impacted_[pair.first] || impacted_[pair.second];
  }

  // Unless the pair itself is impacted, only impacted accesses of other threads are even looked at.
  void complete(LocalPair pair) {
    Neighbours& neighbours = is_impacted(pair) ? any_ : changed_;
    const LocationId first_location = recording_.locations.of(pair.first);
    const LocationId second_location = recording_.locations.of(pair.second);
    for (const EventIndex remote : neighbours.of(pair.first)) {
      if (first_location == second_location) {
        if (conflict(remote, pair.second)) consider({pair.first, remote, remote, pair.second});
        continue;
      }
      for (const EventIndex other : accesses_in_unit(recording_, remote, second_location)) {
        if (conflict(other, pair.second)) consider({pair.first, remote, other, pair.second});
      }
    }
    if (first_location == second_location || is_impacted(pair)) return;
    for (const EventIndex remote : neighbours.of(pair.second)) {
      for (const EventIndex other : accesses_in_unit(recording_, remote, first_location)) {
        if (conflict(other, pair.first)) consider({pair.first, other, remote, pair.second});
      }
    }
  }

  void consider(const AccessPattern& pattern) {
    uint64_t sites = 0;
    for (const EventIndex member :
         {pattern.first, pattern.after_first, pattern.before_second, pattern.second}) {
      sites = combine(sites, instruction_of(event(member)));
    }
    considered_.insert(sites);
    for (const EventIndex remote : {pattern.after_first, pattern.before_second}) {
      if (recording_.locks.keeps_out(pattern.first, pattern.second, remote)) return;
    }
    if (recording_.order.precedes(pattern.after_first, pattern.first)) return;
    if (recording_.order.precedes(pattern.second, pattern.before_second)) return;
    const auto [entry, fresh] = closest_.insert({sites, pattern});
    if (!fresh && span_of(pattern) < span_of(entry->second)) entry->second = pattern;
  }

  const Recording& recording_;
  const EventFilter& impacted_;
  EventFilter every_event_;
  Neighbours any_;
  Neighbours changed_;
  llvm::DenseSet<uint64_t> considered_;
  llvm::MapVector<uint64_t, AccessPattern> closest_;
};

// Contexts are numbered anew in each trace, so the call that leads to the site stands in for them.
uint64_t stable_place(EventIndex index, const Recording& recording) {
  const Event& event = recording.events[index];
  const SiteId caller = event.context == 0 ? kNoSite : recording.trace.contexts[event.context - 1].site;
  return combine(recording.sites.site(caller).identity, recording.sites.site(event.site).identity);
}

}  // namespace

PatternSearch find_patterns(const Recording& recording, const EventFilter& impacted) {
  return PatternFinder(recording, impacted).run();
}

PatternSites sites_of(const AccessPattern& pattern, const Recording& recording) {
  return {stable_place(pattern.first, recording), stable_place(pattern.after_first, recording),
          stable_place(pattern.before_second, recording), stable_place(pattern.second, recording)};
}

std::optional<AccessPattern> find_occurrence(const Recording& recording, const PatternSites& wanted) {
  std::optional<AccessPattern> found;
  for_each_local_pair(recording, [&](LocalPair pair) {
    if (found || stable_place(pair.first, recording) != wanted[0] ||
        stable_place(pair.second, recording) != wanted[3])
      return;
    const std::span<const EventIndex> events =
        recording.locations.events_at(recording.locations.of(pair.first));
    for (auto remote = std::ranges::upper_bound(events, pair.first); remote != events.end(); ++remote) {
      if (recording.events[*remote].thread == recording.events[pair.first].thread) continue;
      if (recording.units.of(*remote).first > pair.second) return;
      std::vector<EventIndex> others{*remote};
      if (recording.locations.of(pair.first) != recording.locations.of(pair.second)) {
        others = accesses_in_unit(recording, *remote, recording.locations.of(pair.second));
      }
      for (const EventIndex other : others) {
        const AccessPattern pattern{pair.first, *remote, other, pair.second};
        if (pattern.happened() && sites_of(pattern, recording) == wanted) found = pattern;
      }
    }
  });
  return found;
}

}  // namespace heddle
