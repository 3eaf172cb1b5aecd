// Rows side by side, in a lane for each thread.
#pragma once

#include "report/interleaving.h"
#include "report/layout.h"

namespace heddle {

inline constexpr std::string_view kKeyMark = "▶ ";
inline constexpr std::string_view kFailureMark = "✗ ";

// The finding's execution; nothing if it has none.
Lines draw_lanes(const Finding& finding, Verbosity verbosity);
// The finding must have one, and `names` must be of that.
Lines draw_lanes(const Finding& finding, const EventNames& names, Verbosity verbosity);

}  // namespace heddle
