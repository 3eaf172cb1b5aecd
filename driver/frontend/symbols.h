// What object files define and need.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace heddle {

// The global symbols that it defines. Empty if it is no object file.
std::set<std::string> defined_symbols(const std::string& object);

// For each of `roots` that leads to one of `targets` through the code and data of `objects`: that target. The
// objects have a section for each function.
std::map<std::string, std::string> reached_targets(const std::vector<std::string>& objects,
                                                   const std::set<std::string>& roots,
                                                   const std::set<std::string>& targets);

// Whether an object, an archive or a shared library holds code that Heddle's pass has seen.
bool is_instrumented(const std::string& file);

}  // namespace heddle
