// A report as a file. Each format has its own source file.
#pragma once

#include <string>
#include <string_view>

#include "report/report.h"

namespace heddle {

inline constexpr int64_t kReportFormat = 1;

std::string format_json(const Report& report);
std::string format_junit(const Report& report);
std::string format_sarif(const Report& report);
// One self-contained page, with a timeline for each finding that still has its execution.
std::string format_html(const Report& report);
// The Trace Event Format of Perfetto and chrome://tracing. The finding must have an execution.
std::string format_perfetto(const Finding& finding);

// What format_json wrote. `path` is for messages. Throws Error.
Report parse_report(std::string_view text, const std::string& path);

}  // namespace heddle
