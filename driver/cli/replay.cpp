#include "jobs/replay/replay.h"

#include <memory>

#include "cli/command.h"
#include "jobs/debug/debug.h"

namespace heddle {

Command replay_command() {
  auto options = std::make_shared<ReplayOptions>();
  auto debugging = std::make_shared<DebugOptions>();
  Option build_dir = path_option(
      "build-dir", "DIR", "Use this compile_commands.json in place of the schedule's", options->build_dir);
  build_dir.letter = 'p';
  return {
      .name = "replay",
      .summary = "Make a finding's execution again",
      .examples = {"heddle replay heddle-out/crash-5f1c09.toml",
                   "heddle replay heddle-out/crash-5f1c09.toml --events --perfetto trace.json",
                   "heddle replay from-bug-report.toml --program build/stress --strict"},
      .shared = SharedOptions::Search,
      .rest = "PROGRAM-ARGS or CLANG-FLAGS",
      .options = {required(positional("SCHEDULE", "A file that a search wrote", options->schedule)),
                  path_option("program", "PROGRAM", "Run this in place of the schedule's program",
                              options->program),
                  build_dir,
                  switch_option("strict", "Exit with 2 if it diverges, in place of searching again",
                                options->strict),
                  switch_option("events", "Print every event", options->every_event),
                  path_option("perfetto", "FILE", "Write the trace as JSON for Perfetto", options->perfetto),
                  path_option("keep-files", "DIR", "Leave the files that it wrote in this new folder",
                              options->kept_files),
                  switch_option("gdb", "Run it in gdb, on kernel threads, and stop at the failure",
                                debugging->gdb),
                  switch_option("launch", "Print the command by which another debugger starts it",
                                debugging->launch),
                  path_option("session-for", "PROGRAM",
                              "For a program started with HEDDLE_SCHEDULE, which runs this itself",
                              debugging->session_for)},
      .report_option = "perfetto",
      .run =
          [options, debugging](const Settings& settings) {
            options->rest = settings.rest;
            if (debugging->is_wanted()) return debug(*debugging, *options, settings.search);
            return replay(*options, settings.search);
          },
  };
}

}  // namespace heddle
