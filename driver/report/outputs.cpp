#include "report/outputs.h"

#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "report/formats.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

struct ReportFormat {
  const char* option;
  std::string SearchOptions::* path;
  std::string (*format)(const Report&);
};

constexpr ReportFormat kReportFormats[] = {{"json", &SearchOptions::json, format_json},
                                           {"junit", &SearchOptions::junit, format_junit},
                                           {"sarif", &SearchOptions::sarif, format_sarif},
                                           {"html", &SearchOptions::html, format_html}};

// How each kind of report starts, as globs.
constexpr std::string_view kReportStarts[] = {
    "{\n  \"format\": *,\n  \"command\": \"*\",\n  \"exhaustive\": *",
    "<?xml *?>\n<testsuite name=\"heddle *",
    "{\n  \"$schema\": *\"driver\": {\n          \"name\": \"Heddle\",*",
    "<!DOCTYPE html>*<title>Heddle report</title>*",
    R"({"traceEvents":[{"ph":"M","name":"thread_name","pid":1,"tid":1,"ts":0,"args":{"name":"main"}}*)",
};

bool has_written_reports = false;

std::vector<std::string>& protected_inputs() {
  static std::vector<std::string> paths;
  return paths;
}

bool is_protected(const std::string& path) {
  return std::ranges::any_of(protected_inputs(), [&](const std::string& input) {
    std::error_code error;
    return std::filesystem::equivalent(path, input, error);
  });
}

// Whether the file is missing or empty, or `is_ours` accepts its text.
bool holds_nothing_but(const std::string& file, const auto& is_ours) {
  const auto buffer = llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (std::error_code error; !buffer) return !std::filesystem::exists(file, error);
  const std::string_view text = (*buffer)->getBuffer();
  return trim(text).empty() || is_ours(text);
}

bool is_heddle_report(std::string_view text) {
  constexpr size_t kStartBytes = 512;
  return std::ranges::any_of(kReportStarts, [&](std::string_view start) {
    return glob_matches(start, text.substr(0, kStartBytes));
  });
}

void check_report_path(const ReportPath& report) {
  require_writable(report.path);
  const std::optional<std::string> file = file_to_replace(report.path);
  if (!file) return;
  const std::string start = concat("--", report.option, " would replace ", report.path, ", which is ");
  if (is_protected(*file)) throw Error(start + "an input of this command; choose another path");
  if (!holds_nothing_but(*file, is_heddle_report))
    throw Error(start + "not a report of Heddle's; choose another path, or remove the file");
}

// The first line of a saved file, by which a later run tells whether the rest has been edited.
std::string checksum_line(std::string_view comment, std::string_view rest) {
  return concat(comment, " A later run may replace this file, unless you edit it. Checksum: ",
                hex(stable_hash(rest), 16), '\n');
}

std::vector<std::string> subject_names(const Schedule& schedule) {
  std::vector<std::string> names;
  if (schedule.program) names.push_back(absolute_path(schedule.program->path));
  if (schedule.recipe)
    names.insert(names.end(), {absolute_path(schedule.recipe->header), schedule.recipe->class_name});
  return names;
}

// Two programs or classes may have one fault, and so one id.
bool is_of_another_subject(const std::string& path, const Schedule& schedule) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return false;
  try {
    return subject_names(read_schedule(path)) != subject_names(schedule);
  } catch (const Error&) {
    return false;
  }
}

std::string save_beside_edits(const Schedule& schedule, const std::string& stem, std::string_view extension,
                              std::string_view comment, std::string_view text) {
  const auto is_unedited = [&](std::string_view old) {
    return old.starts_with(checksum_line(comment, old.substr(old.find('\n') + 1)));
  };
  for (uint64_t number = 1;; ++number) {
    const std::string numbered = number == 1 ? stem : concat(stem, '-', number);
    if (is_of_another_subject(numbered + ".toml", schedule)) continue;
    const std::string path = concat(numbered, extension);
    const std::optional<std::string> file = file_to_replace(path);
    if (!file || is_protected(*file) || !holds_nothing_but(*file, is_unedited)) continue;
    write_file(path, concat(checksum_line(comment, text), text));
    return path;
  }
}

}  // namespace

void protect_inputs(const std::vector<std::string>& paths) {
  protected_inputs().insert(protected_inputs().end(), paths.begin(), paths.end());
}

std::vector<ReportPath> report_paths(const SearchOptions& options) {
  std::vector<ReportPath> reports;
  for (const ReportFormat& format : kReportFormats) {
    if (!(options.*format.path).empty()) reports.push_back({format.option, options.*format.path});
  }
  return reports;
}

void check_report_paths(const std::vector<ReportPath>& reports) {
  std::map<std::string, std::string> option_of_file;
  for (const ReportPath& report : reports) {
    check_report_path(report);
    const std::optional<std::string> file = file_to_replace(report.path);
    if (file && !option_of_file.emplace(*file, report.option).second)
      throw Error(concat("--", option_of_file[*file], " and --", report.option, " both name ", report.path));
  }
}

void write_report(const ReportPath& report, std::string_view bytes) {
  check_report_path(report);
  write_file(report.path, bytes);
}

void write_reports(const Report& report, const SearchOptions& options) {
  has_written_reports = true;
  std::vector<std::string> problems;
  for (const ReportFormat& format : kReportFormats) {
    if ((options.*format.path).empty()) continue;
    try {
      write_report({format.option, options.*format.path}, format.format(report));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  if (!problems.empty()) throw Error(join(problems, "\n"));
}

void write_error_reports(const std::string& command, const std::string& error, const SearchOptions& options) {
  if (has_written_reports) return;
  Report report;
  report.command = command;
  report.seed = options.seed;
  report.shard = options.shard;
  report.shards = options.shards;
  report.error = error;
  try {
    write_reports(report, options);
  } catch (const Error&) {
    return;  // The first error is the one to tell.
  }
}

std::string save_schedule(const Schedule& schedule, const std::string& folder, const std::string& name) {
  return save_beside_edits(schedule, display_path(absolute_path(name, folder)), ".toml", "#",
                           format_schedule(schedule, absolute_path(folder)));
}

void save_finding(Finding& finding, const std::string& folder) {
  Schedule& schedule = finding.schedule;
  if (!finding.schedule_path.empty() || (!schedule.program && !schedule.recipe)) return;
  schedule.kind = finding.kind;
  schedule.id = finding.id;
  if (finding.execution) {
    const Request& request = finding.execution->request;
    schedule.plan = request.plan;
    if (!request.serial_orders.empty()) schedule.serial_order = request.serial_orders.front();
  }
  finding.schedule_path = save_schedule(schedule, folder, finding.id);
  const std::string stem = display_path(absolute_path(finding.id, folder));
  if (!finding.test_source.empty())
    finding.test_path = save_beside_edits(schedule, stem, ".cpp", "//", finding.test_source);
  if (!finding.patch.empty())
    finding.patch_path = save_beside_edits(schedule, stem, ".patch", "#", finding.patch);
}

}  // namespace heddle
