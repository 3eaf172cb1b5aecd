// Which methods have changed, judged by the code that they can reach.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "frontend/frontend.h"

namespace heddle {

// A function that the harness can reach, and where its source defines it.
struct ReachedFunction {
  std::string name;  // Unqualified, with its template arguments.
  std::string file;
  uint32_t line = 0;
  std::set<uint32_t> operations;  // Those that can reach it. None: only the initialisers of globals can.
};

struct CodeHashes {
  // For each operation, a hash of the unoptimised IR of all the functions, constants and globals that it can
  // reach. Lines, comments, local names and the order of functions have no part in it.
  std::vector<uint64_t> operations;
  uint64_t start_up = 0;  // Likewise for the initialisers of globals.
  std::vector<ReachedFunction> functions;
};

// Compiles the harness once more, or takes that from the cache. Throws Error.
CodeHashes hash_code(const Harness& harness);

}  // namespace heddle
