// What the text of a source shows without a preprocessor.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

struct RawToken {
  std::string_view text;
  uint32_t line = 0;
  bool is_name = false;  // Or a keyword.
  bool starts_directive = false;
  bool in_directive = false;
};

// Without comments. They point into the text.
std::vector<RawToken> raw_tokens(const std::string& text);

struct IncludeLine {
  std::string name;
  bool is_quoted = false;
  uint32_t conditions = 0;  // The number of #if around it.
};

std::vector<IncludeLine> includes_in(const std::string& text);

// The file that the line means in `includer`, by its -I, -iquote and -isystem flags. Empty if it is
// elsewhere.
std::string find_include(const IncludeLine& line, const std::string& includer,
                         const std::vector<std::string>& flags);

// Empty if it cannot be read.
std::string source_text(const std::string& path);

// The macro under which a single header defines functions that it otherwise only declares. Empty if there is
// none.
std::string implementation_macro(const std::string& text);

// The arguments, as in "<int, 4>", wherever the text names this template.
std::vector<std::string> written_arguments(const std::string& text, std::string_view name);

}  // namespace heddle
