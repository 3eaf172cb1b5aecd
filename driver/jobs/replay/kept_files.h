// `heddle replay --keep-files`: what an execution has written in the simulated kernel, as real files.
#pragma once

#include <string>

#include "explore/explorer.h"

namespace heddle {

// Makes the execution again. Throws Error unless the folder is new or empty. Returns a line for the user.
std::string keep_files(const Explorer& explorer, Request request, const std::string& folder);

}  // namespace heddle
