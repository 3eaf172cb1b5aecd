// What the program prints in one execution.
#pragma once

#include <string_view>

namespace heddle::rt {

void start_capturing_output();
bool is_captured(long descriptor);
void capture_output(std::string_view text);
// The end of it, with what stdout still has in its buffer.
std::string_view captured_output();

// What has been printed so far is the start of every execution's output.
void freeze_output();
void reset_output();

}  // namespace heddle::rt
