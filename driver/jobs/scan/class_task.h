// The work on one candidate, which is done in a process of its own.
#pragma once

#include <string>
#include <vector>

#include "config/settings.h"
#include "explore/schedule.h"
#include "jobs/check/class_check.h"
#include "jobs/scan/change.h"
#include "jobs/scan/time_shares.h"
#include "project/candidates.h"
#include "support/remedy.h"

namespace heddle {

struct ClassTask {
  std::vector<ClassRecipe> recipes;  // The first that builds is taken.
  SearchOptions search;
  TimeShare share;  // Empty if the budget is in executions alone.
  Learnt learnt;
  bool wants_passing = false;
  bool is_repeat = false;                 // An earlier scan has searched the class.
  const ProjectChange* change = nullptr;  // With --since.
};

struct ClassResult {
  std::string report;  // As JSON.
  uint32_t recipe = 0;
  Remedy remedy;  // For the report's error.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // For the scan's own summary.
  Learnt learnt;
  bool is_unchanged = false;  // Both versions compile to the same code.

  void fields(auto& visit) { visit(report, recipe, remedy, warnings, notes, learnt, is_unchanged); }
};

std::vector<ClassRecipe> recipes_of(const ScanCandidate& candidate, const Project& project,
                                    const Settings& settings);
// Whether the recipes have the roles that the scan has read from the source.
bool guesses_roles(const ScanCandidate& candidate, const Settings& settings);
// The options of the whole scan, less what the scan does itself.
SearchOptions options_for_one(SearchOptions options, size_t slots);

ClassResult run_task(ClassTask task);

// Kept in the cache. A search by --executions is repeatable, and so uses neither.
Learnt load_learnt(const ScanCandidate& candidate, const SearchOptions& options);
void save_learnt(const ScanCandidate& candidate, const SearchOptions& options, const Learnt& learnt);

}  // namespace heddle
