// The Clang arguments that build a program for Heddle.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

enum class UnitKind : uint8_t {
  Program,
  Harness,  // Built for `heddle check`: integer comparisons are hooked too.
};

// What changes the meaning of the source: macros and include paths. Enough for parsing, and for a precompiled
// header.
std::vector<std::string> preprocessor_flags();

// The preprocessor flags, the plugin and debug information. They go before the user's own flags.
std::vector<std::string> compile_flags(UnitKind kind = UnitKind::Program);

// They go before every object and library: the runtime must come first in symbol lookup, to interpose libc.
std::vector<std::string> link_flags();

}  // namespace heddle
