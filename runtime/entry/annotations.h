// ThreadSanitizer's annotations, both <sanitizer/tsan_interface.h> and the older dynamic annotations.
#pragma once

namespace heddle::rt {

// Before main: calls the program's __tsan_default_suppressions, if it has one.
void read_default_suppressions();
const char* default_suppressions();

}  // namespace heddle::rt
