#include "jobs/merge/merge.h"

#include <memory>

#include "cli/command.h"

namespace heddle {

Command merge_command() {
  auto reports = std::make_shared<std::vector<std::string>>();
  return {
      .name = "merge",
      .summary = "Join JSON reports, such as those of a sharded search",
      .examples = {"parallel heddle run ./stress --shard {}/4 --json shard-{}.json ::: 1 2 3 4",
                   "heddle merge shard-*.json --json all.json --sarif all.sarif"},
      .shared = SharedOptions::Report,
      .rest = "",
      .options = {required(positional("REPORT", "Written by --json", *reports))},
      .run = [reports](const Settings& settings) { return merge_reports(*reports, settings.search); },
  };
}

}  // namespace heddle
