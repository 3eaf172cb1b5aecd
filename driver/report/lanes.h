// Rows side by side, in a lane for each thread.
#pragma once

#include "report/interleaving.h"
#include "report/layout.h"

namespace heddle {

inline constexpr std::string_view kKeyMark = "▶ ";
inline constexpr std::string_view kFailureMark = "✗ ";

// The finding's execution; nothing if it has none.
Lines draw_lanes(const Finding& finding, Verbosity verbosity);

}  // namespace heddle
