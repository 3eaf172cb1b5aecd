// The literals in a class's source. A fault that needs one special value usually names that value.
#pragma once

#include <string_view>

#include "scenario/model.h"

namespace heddle {

// Leaves out messages (of assertions, exceptions and directives), and anything that looks like a path or a
// URL.
void mine_constants(std::string_view source, Constants& constants);

}  // namespace heddle
