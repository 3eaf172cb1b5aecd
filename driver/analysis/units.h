// Units of work: the stretches of a thread that were presumably meant to be atomic. In a scenario each call
// is one. A program's trace shows no calls, so there a unit is what runs below one call that the thread's own
// function makes, until it waits or starts over.
#pragma once

#include <string>
#include <vector>

#include "analysis/events.h"
#include "explore/site_table.h"

namespace heddle {

struct Unit {
  EventIndex first = kNoEvent;
  EventIndex last = kNoEvent;
  uint32_t function = 0;  // For Units::name.
};

class Units {
 public:
  Units(const Trace& trace, const SiteTable& sites);

  const Unit& of(EventIndex event) const { return units_[unit_of_[event]]; }
  bool same(EventIndex one, EventIndex other) const { return unit_of_[one] == unit_of_[other]; }

  // "lib::Queue::push". Empty for the code of the thread's own function, which promises nothing.
  const std::string& name(EventIndex event) const { return names_[of(event).function]; }

 private:
  std::vector<Unit> units_;
  std::vector<uint32_t> unit_of_;
  std::vector<std::string> names_{""};
};

}  // namespace heddle
