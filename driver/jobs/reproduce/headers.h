// Which of a project's headers a pasted failure is in.
#pragma once

#include <string>
#include <vector>

#include "frontend/compile_database.h"
#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {

// That of the innermost frame first. It goes by their text, so nothing is compiled.
std::vector<std::string> infer_headers(const std::vector<CrashReport>& reports,
                                       const CompileDatabase& database);

}  // namespace heddle
