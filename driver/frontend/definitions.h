// The functions of a source as they are written, whether or not anything calls or instantiates them. The code
// is in ast/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenario/model.h"

namespace heddle {

struct Definition {
  std::string name;  // As Clang qualifies it, template arguments included.
  SourceRange source;
  uint64_t parameters = 0;  // A hash of their types.
  // A hash of the parameters, the body, and the types and constants that it names. Lines, comments and the
  // names of locals and of template parameters have no part in it. 0: it is only declared here.
  uint64_t hash = 0;
  bool is_private = false;  // Also a member of a private class.
  bool is_constexpr = false;
  // The functions that it names. Where that depends on a template argument, without their scope.
  std::vector<std::string> callees;

  void fields(auto& visit) { visit(name, source, parameters, hash, is_private, is_constexpr, callees); }
};

struct Definitions {
  std::vector<Definition> functions;
  std::vector<std::string> files;  // The source and all that it includes.
  bool has_errors = false;

  void fields(auto& visit) { visit(functions, files, has_errors); }
};

// System headers are left out, unless they lie in `own_folder`.
Definitions read_definitions(const std::string& source, const std::vector<std::string>& flags,
                             const std::string& own_folder);

}  // namespace heddle
