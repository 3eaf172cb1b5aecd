// The object of one source, compiled once for all harnesses.
#pragma once

#include <string>

#include "frontend/cache.h"
#include "frontend/clang_runner.h"

namespace heddle {

struct CompiledObject {
  ClangResult result;
  std::string path;  // In the cache.
  Dependencies dependencies;
  std::set<std::string> gcc_only;  // As in Lookups.
};

// How a command starts that Clang is to run in this process.
Words clang_in_process();

// `arguments` name the source, and `preprocess` is the same command for this process. A failure is cached
// too.
CompiledObject compile_object(const Words& arguments, const Words& preprocess);

}  // namespace heddle
