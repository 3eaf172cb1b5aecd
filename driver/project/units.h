// Reads the facts of files, each in a process of its own and through the cache.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "project/facts.h"
#include "project/project.h"

namespace heddle {

// `take` is given the results in the order of `files`. One on which Clang crashes has only an error. Throws
// Error after Ctrl-C.
void read_units(const Project& project, const std::vector<ProjectSource>& files, size_t jobs,
                const std::function<void(const std::string&)>& progress,
                const std::function<void(const ProjectSource&, UnitFacts)>& take);

}  // namespace heddle
