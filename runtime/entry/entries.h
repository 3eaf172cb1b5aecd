#pragma once

#include "heddle/abi/trace.h"

namespace heddle::rt {

// Every execution starts at the snapshot, so the calls that came before it are kept aside. This puts them
// first.
void add_early_calls(Trace& trace);

}  // namespace heddle::rt
