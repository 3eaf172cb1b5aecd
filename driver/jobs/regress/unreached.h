// The functions of a program that a change has edited, and that no execution has run.
#pragma once

#include <set>
#include <vector>

#include "analysis/site_matching.h"
#include "jobs/changes/untested.h"

namespace heddle {

// `covered` holds sites of the new build.
std::vector<UntestedChange> unreached_changes(const SiteMatching& matching, const std::set<SiteId>& covered);

}  // namespace heddle
