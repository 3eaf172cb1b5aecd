// Searches the new build of a program, and asks the old one about each fault.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "jobs/regress/old_build.h"
#include "jobs/regress/regress.h"
#include "jobs/regress/selection.h"

namespace heddle {

class BuildComparison {
 public:
  // Keeps references. `older` has a budget of its own; that of `newer` is the job's.
  BuildComparison(Explorer& older, Explorer& newer, const RegressOptions& regress,
                  const SearchOptions& options, Reporter& reporter);

  // Throws Error if it finds nothing new, and yet has not tested the change.
  void run();

 private:
  void search_change();
  void search_whole_program();
  void finish();
  void deliver(Finding finding, const std::string& sketch_id);
  void count(const ProgramSearch& search);
  void require_tested();

  Explorer& newer_;
  const RegressOptions& regress_;
  const SearchOptions& options_;
  Reporter& reporter_;
  Budget& budget_;
  SiteMatching matching_;
  FaultMatching faults_;
  OldBuild old_;

  SearchOptions aimed_options_;
  std::optional<Budget> aimed_budget_;
  std::optional<Budget::Building> pause_;
  std::vector<std::pair<Finding, std::string>> unreplayed_;  // With their sketches' ids.
  std::set<SiteId> covered_;
  uint64_t passed_ = 0;
};

}  // namespace heddle
