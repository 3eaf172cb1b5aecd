// A header read as C, and what it takes to include it from C++. The code is in ast/.
#pragma once

#include <map>
#include <string>

#include "frontend/clang_runner.h"

namespace heddle {

struct CHeader {
  bool is_read = false;
  std::string errors;    // Empty if it is valid C.
  Words system_headers;  // That its own files include.
  // Its names that are keywords of C++, and its keywords that C++ lacks, with what to write in their place.
  std::map<std::string, std::string> respellings;
  Words inline_functions;
  // By path: its files without the bodies of those functions and the bounds of array parameters. Every other
  // character keeps its place.
  std::map<std::string, std::string> declarations;
};

// `source` includes `header`, and is written to the file `probe`.
CHeader read_c_header(const std::string& header, const Words& command, const std::string& probe,
                      const std::string& source);

}  // namespace heddle
