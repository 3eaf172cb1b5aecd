// The fixed parts of a generated test.
#pragma once

#include <string_view>

namespace heddle {

// heddle_harness::Text and its kin, as harness_support.h declares them, from the standard library alone.
extern const std::string_view kTestText;
// Moves the test into a temporary folder, before any static initialiser of the class.
extern const std::string_view kTestFolder;
// Declares every race benign, to Heddle or to ThreadSanitizer.
extern const std::string_view kTestIgnoresRaces;
// Records each call, and judges the records against the serial orders.
extern const std::string_view kTestJudge;

}  // namespace heddle
