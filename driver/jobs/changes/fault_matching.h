// Whether two builds show the same Fault, although a change has renamed or moved the code that it names.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "analysis/site_matching.h"
#include "report/diagnose.h"

namespace heddle {

// A Fault of one build, and what is left of it in the other's terms.
struct BuildFault {
  Fault fault;
  // As it shows in the functions that both builds have: a helper counts as its caller.
  Fault in_common_code = {};
  bool lies_in_own_code = false;  // In a function that the other build lacks.
  // SiteMatching::key of its instructions, which survive the renaming of what they touch. None if an edit
  // may have given their keys to others.
  std::vector<SiteIdentity> instructions = {};
  // For a race on a variable whose name the other build lacks: its two functions.
  std::vector<std::string> racing_functions = {};
};

class FaultMatching {
 public:
  // Keeps a reference.
  explicit FaultMatching(const SiteMatching& matching);

  const SiteMatching& sites() const { return matching_; }

  // As the functions of diagnose.h. `sites` may have grown by a library that the execution loaded.
  BuildFault failure(Version version, const Outcome& outcome, const SiteTable& sites) const;
  BuildFault race(Version version, const Race& race, const SiteTable& sites) const;
  BuildFault hang(Version version, FindingKind kind, const Trace& trace, const SiteTable& sites) const;

  // By its stable_name.
  bool has_function(Version version, const std::string& name) const;
  // As Site::object spells it.
  bool has_object(Version version, std::string_view object) const;

 private:
  struct Names {
    std::set<std::string> functions;
    std::set<std::string_view> objects;
    std::set<std::string_view> edited;  // Linkage names of the functions with a site that the other lacks.
  };

  const Names& names(Version version) const { return names_[static_cast<size_t>(version)]; }
  BuildFault in_both(Version version, const std::function<Fault(const OwnCode&)>& diagnose) const;

  const SiteMatching& matching_;
  std::array<Names, 2> names_;
};

// Whether a build that shows `known` has the fault `other` of the other build.
bool accounts_for(const BuildFault& known, const BuildFault& other);

}  // namespace heddle
