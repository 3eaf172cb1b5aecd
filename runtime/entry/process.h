// The end of the process, and the ways in which it fails.
#pragma once

namespace heddle::rt {

// Before anything throws.
void start_unwinder();

}  // namespace heddle::rt
