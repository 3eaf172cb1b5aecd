// Who holds and who waits when an execution hangs.
#pragma once

#include <vector>

#include "report/event_names.h"
#include "report/layout.h"

namespace heddle {

bool ends_in_hang(const Execution& execution);

// Each thread that is stuck or that one waits for. The culprits come first, and in a cycle each is followed
// by the one that it waits for.
std::vector<ThreadId> threads_of_hang(const Trace& trace);

// "waits for mutex_, held by thread 2", or that it has ended.
std::string final_state_text(ThreadId id, const Execution& execution, const EventNames& names);

// A line for each of those threads, with a bracket round each cycle. Nothing if there is only one.
Lines draw_wait_graph(const Execution& execution, const EventNames& names);

}  // namespace heddle
