// Which class a pasted failure is in.
#pragma once

#include <string>
#include <vector>

#include "frontend/frontend.h"
#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {

// The likeliest first. A template comes with the arguments of the stack, and then with plain ones, in case
// those are the application's own types.
std::vector<std::string> infer_classes(const std::vector<CrashReport>& reports,
                                       const std::vector<ClassSummary>& classes);

// For a text without frames: those that synchronise, or else the header's first.
std::vector<std::string> shared_classes(const std::vector<ClassSummary>& classes);

}  // namespace heddle
