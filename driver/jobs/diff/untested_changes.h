// Which of the changes between two versions of a class a search has not tested.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "jobs/changes/untested.h"
#include "jobs/diff/written_code.h"

namespace heddle {

// Operations are the new version's.
struct Tested {
  Operations operations;                       // In a thread, if the contract lets threads call them.
  std::map<uint32_t, std::string> objections;  // Why the generator does not call an operation.
  Both<std::set<SiteId>> sites;                // Those that ran.
};

std::vector<UntestedChange> untested_changes(const Versions& versions, const WrittenCode& code,
                                             const Tested& tested);

}  // namespace heddle
