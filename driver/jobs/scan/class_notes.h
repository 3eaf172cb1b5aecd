// What the report says of each candidate.
#pragma once

#include <set>
#include <string>

#include "jobs/scan/class_task.h"
#include "project/candidates.h"
#include "report/report.h"

namespace heddle {

ClassNote untested_note(const ScanCandidate& candidate, const std::string& reason,
                        const std::string& remedy = "");
// From the report of its own search.
ClassNote searched_note(const ScanCandidate& candidate, const Report& report, const Remedy& remedy);
// From the lines that ran in the tests of the class that owns it.
ClassNote helper_note(const ScanCandidate& helper, const ScanCandidate& owner, const LineCoverage& coverage);

// A line of Clang's, with its file as display_path gives it.
std::string with_short_path(std::string_view diagnostic);

// For heddle.toml.
std::string skip_line(const ScanCandidate& candidate);
std::string class_line(const ScanCandidate& candidate);

// Marks a finding that needs a call which the project never makes from a thread of its own.
void rank_finding(Finding& finding, const ScanCandidate& candidate,
                  const std::set<const FunctionFacts*>& in_threads);

}  // namespace heddle
