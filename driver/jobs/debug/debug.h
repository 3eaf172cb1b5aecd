// `heddle replay` under a debugger: the same execution, on kernel threads.
#pragma once

#include <string>

#include "jobs/replay/replay.h"

namespace heddle {

struct DebugOptions {
  bool gdb = false;
  bool launch = false;
  std::string session_for;  // Write the DebugSession for this program to standard output.

  bool is_wanted() const { return gdb || launch || !session_for.empty(); }
};

int debug(const DebugOptions& debugging, ReplayOptions replay, const SearchOptions& options);

}  // namespace heddle
