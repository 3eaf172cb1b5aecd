// `heddle replay`: makes a schedule's execution again.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/search_options.h"
#include "explore/schedule.h"
#include "jobs/replayable.h"

namespace heddle {

struct ReplayOptions {
  std::string schedule;
  std::string program;    // In place of the schedule's.
  std::string build_dir;  // Likewise.
  std::vector<std::string>
      rest;  // A program's arguments, in place of the schedule's; or further Clang flags.
  bool strict = false;
  bool every_event = false;
  std::string perfetto;
  std::string kept_files;  // A folder.
};

// Reads the file and applies the options. Throws Error if replaying it would run anything but its test.
Schedule load_schedule(const ReplayOptions& options);

std::unique_ptr<Replayable> open_replay(const Schedule& schedule, const SearchOptions& options,
                                        Budget& budget);

int replay(const ReplayOptions& replay_options, const SearchOptions& options);

}  // namespace heddle
