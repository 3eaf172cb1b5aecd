// Which methods have changed, judged by the code that they can reach.
#pragma once

#include <cstdint>
#include <vector>

#include "frontend/frontend.h"

namespace heddle {

struct CodeHashes {
  // For each operation, a hash of the unoptimised IR of all the functions, constants and globals that it can
  // reach. Lines, comments, local names and the order of functions have no part in it.
  std::vector<uint64_t> operations;
  uint64_t start_up = 0;  // Likewise for the initialisers of globals.
};

// Compiles the harness once more, or takes that from the cache. Throws Error.
CodeHashes hash_code(const Harness& harness);

}  // namespace heddle
