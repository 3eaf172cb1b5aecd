// The interleavings of three and four accesses that no serial order of two units of work has (Vaziri, Tip and
// Dolby, POPL 2006), enumerated as in RECONTEST (Terragni, Cheung and Zhang, ICSE 2015, algorithm 2).
//
// The paper lists every tuple of events. Here tuples of the same instructions are one pattern, for which the
// tuple that lies closest together in the trace stands, since that is the easiest to bring about.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analysis/neighbours.h"

namespace heddle {

// Another thread's unit must come both after and before the unit of `first` and `second`.
struct AccessPattern {
  EventIndex first;
  EventIndex after_first;    // The other thread's; it conflicts with `first`.
  EventIndex before_second;  // Likewise with `second`. With one location, the same as `after_first`.
  EventIndex second;

  Goal goal() const { return {{{first, after_first}, {before_second, second}}, {}}; }
  bool happened() const { return first < after_first && before_second < second; }
};

struct PatternSearch {
  std::vector<AccessPattern> feasible;  // Neither locks nor happens-before rule them out.
  uint64_t considered = 0;              // Distinct patterns, feasible or not.
};

// Those that hold at least one impacted access; with an empty filter, all.
PatternSearch find_patterns(const Recording& recording, const EventFilter& impacted = {});

// The instructions of a pattern's four events. They mean the same in any trace, and after a rebuild.
using PatternSites = std::array<uint64_t, 4>;
PatternSites sites_of(const AccessPattern& pattern, const Recording& recording);

// Where the recording really interleaves like that.
std::optional<AccessPattern> find_occurrence(const Recording& recording, const PatternSites& wanted);

}  // namespace heddle
