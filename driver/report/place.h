// Where something happened, as the user's code sees it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "explore/explorer.h"

namespace heddle {

struct Place {
  Frame frame;               // The innermost that is the user's; empty if there is none.
  std::string library_call;  // The standard library function that this frame called, if it happened in there.
  std::string object;        // As the source spells it.
};

Place place_of(const std::vector<SiteId>& stack, const SiteTable& sites);

// The places of one execution's events.
class Places {
 public:
  explicit Places(const Execution& execution) : execution_(execution) {}

  // The same object for the same site and callers.
  const Place& of(const Event& event) const;

 private:
  const Execution& execution_;
  mutable std::map<std::pair<SiteId, ContextId>, Place> places_;
};

// "account.h:31"; empty if it is not known.
std::string position_of(const Frame& frame);

// Whether it starts as only the implementation's own names may: "_M_mutex", "__data".
bool is_reserved_name(std::string_view name);

}  // namespace heddle
