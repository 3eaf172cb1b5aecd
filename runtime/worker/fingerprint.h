// A hash of the state of the objects under test, by which equivalent prefixes are dropped.
#pragma once

#include <cstdint>

namespace heddle::rt {

// Of the instrumented modules' globals and every heap block that they reach. Blocks count by the order in
// which they are reached, not by address. Unused capacity counts too, so equivalent states may still differ.
uint64_t fingerprint_of_globals();

}  // namespace heddle::rt
