// Joins the lines of a frame that a terminal, a mail program or the tool itself has wrapped.
#pragma once

#include <string>
#include <vector>

namespace heddle {

struct FrameLine {
  std::string text;  // Without its log prefix; for a frame's first line, its body.
  size_t width = 0;  // Of the whole line.
};

// A frame's first line and the lines up to the next frame, which may or may not continue it.
using FrameLines = std::vector<FrameLine>;

// The body of each frame of one stack.
std::vector<std::string> unwrap_frames(const std::vector<FrameLines>& frames);

}  // namespace heddle
