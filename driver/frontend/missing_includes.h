// What a file that does not compile has left to whoever includes it, read from Clang's errors.
#pragma once

#include <string>

#include "frontend/clang_runner.h"

namespace heddle {

// The standard and POSIX headers of the names that Clang did not know, as in "mutex" and "string.h".
Words missing_standard_headers(const std::string& errors);

// The nearest folder above `header`, or such a folder's `include` or `src`, that has the file which Clang did
// not find. Empty if there is none.
std::string missing_include_folder(const std::string& errors, const std::string& header);

// For the summary. `headers` are as missing_standard_headers gives them.
std::string supplied_headers_note(const std::string& file, const Words& headers);

}  // namespace heddle
