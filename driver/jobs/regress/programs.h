// Whether two programs are the same, with the libraries that they load.
#pragma once

#include "explore/program.h"

namespace heddle {

// Throws Error if one loads a library of the other build in place of its own.
bool are_identical(const Program& older, const Program& newer);

}  // namespace heddle
