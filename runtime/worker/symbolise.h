// Names what the site table cannot, through sanitizer_common: a crash inside an uninstrumented library, and a
// global that raced through a pointer.
#pragma once

#include "heddle/abi/protocol.h"

namespace heddle::rt {

// Fills Trace::native_frames and Trace::globals. `native_frame` may be 0.
void symbolise(Response& response, uintptr_t native_frame);

}  // namespace heddle::rt
