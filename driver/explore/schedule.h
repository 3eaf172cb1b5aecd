// Everything needed to make one execution again, and its file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/class_options.h"
#include "config/finding_kind.h"
#include "explore/program.h"
#include "explore/site_table.h"
#include "heddle/abi/protocol.h"

namespace heddle {

// How to build a class's harness again. Relative paths, in flags too, start at the working directory; the
// file holds them relative to itself, and they are absolute once it has been read.
struct ClassRecipe {
  std::string header;  // A path, or else a name on the include path.
  std::vector<std::string> sources;
  std::string class_name;
  std::vector<std::string> clang_flags;
  // What the database of build_dir gives is not in the lists above: its macros may hold secrets, and a
  // schedule is meant to be committed.
  ClassOptions options;
  // The file's flags that could load or run something. They are not among clang_flags.
  std::vector<std::string> refused_flags = {};
};

inline constexpr int64_t kScheduleFormat = 2;

struct Schedule {
  int64_t format = kScheduleFormat;  // Of the file that it was read from.
  FindingKind kind = FindingKind::Crash;
  std::string id;
  Plan plan;  // A replay: points, choices and limits.

  // A whole program, or else a class and a scenario.
  std::optional<Program> program;
  std::optional<ClassRecipe> recipe;
  std::string scenario;
  SerialOrder serial_order;  // If the execution was a serial one.

  // What a job needs besides, to judge the execution again. Paths move with the file.
  std::map<std::string, std::string> details;
  std::map<std::string, std::string> paths;
};

// `folder` is where the file lies.
std::string format_schedule(const Schedule& schedule, const std::string& folder);
// `path` is for messages and relative paths. Throws Error, saying what is wrong.
Schedule parse_schedule(std::string_view text, const std::string& path);

Schedule read_schedule(const std::string& path);

// The request that replays it, but for the scenario.
Request replay_of(const Schedule& schedule);

// A site's identity depends on the number of the thunk that it was inlined into, and some of those numbers
// have changed since format 1. A choice at such a site keeps its step alone.
void convert_places(Schedule& schedule, const SiteTable& harness);

}  // namespace heddle
