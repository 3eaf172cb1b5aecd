// The files that a job leaves behind. None takes the place of an input, or of a file that a user has written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/search_options.h"
#include "report/finding.h"
#include "report/report.h"

namespace heddle {

// Nothing here replaces these files from now on, by any name.
void protect_inputs(const std::vector<std::string>& paths);

struct ReportPath {
  std::string option;  // "json"
  std::string path;
};

std::vector<ReportPath> report_paths(const SearchOptions& options);

// Throws Error unless each has a file of its own, which is new, empty or an earlier report.
void check_report_paths(const std::vector<ReportPath>& reports);

// Checks the path again first. Throws Error.
void write_report(const ReportPath& report, std::string_view bytes);
// Those that the options ask for. If one cannot be written, the others still are. Throws Error.
void write_reports(const Report& report, const SearchOptions& options);
// For an error that came before the job could start, so that no earlier report passes for this run's. Does
// nothing if write_reports has been called, and ignores errors of its own.
void write_error_reports(const std::string& command, const std::string& error, const SearchOptions& options);

// To NAME.toml in the folder; or to NAME-2.toml and so on, if that file is an input, has been edited or
// belongs to another program or class.
// Returns the path. Throws Error.
std::string save_schedule(const Schedule& schedule, const std::string& folder, const std::string& name);
// Completes its schedule, saves that and its test likewise, and notes the paths. Does nothing if it has a
// schedule_path already, or nothing to replay.
void save_finding(Finding& finding, const std::string& folder);

}  // namespace heddle
