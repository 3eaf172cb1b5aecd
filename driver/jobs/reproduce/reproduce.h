// heddle reproduce: from a pasted stack to a test and a schedule that fail in the same place.
#pragma once

#include <string>
#include <vector>

#include "config/settings.h"
#include "jobs/reproduce/pruning.h"

namespace heddle {

struct ReproduceOptions {
  std::string header;  // Empty: inferred from the stack and the compile database.
  std::vector<std::string> sources;
  std::string stack;       // A file, or "-".
  std::string class_name;  // Empty: inferred from the stack.
  std::vector<std::string> pruning = pruning_strategies();
  bool no_rank = false;
};

// Returns the exit status: 0 if it was reproduced or there are candidates, and 1 if not within the budget.
int reproduce(const ReproduceOptions& options, const Settings& settings);

}  // namespace heddle
