#include "frontend/gcc_only.h"

#include <algorithm>

#include "frontend/source_text.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

bool is_live(const std::vector<bool>& lines, uint32_t line) { return line < lines.size() && lines[line]; }

// Most such branches only choose an attribute or a pragma.
bool shows_code(const RawToken& token) {
  if (!token.in_directive) return token.text == ";" || token.text == "{";
  return token.text.starts_with("__") && has_word(token.text, "atomic sync asm");
}

void add_places(const std::string& path, const std::vector<bool>& clang, const std::vector<bool>& gcc,
                std::set<std::string>& places) {
  const std::string text = source_text(path);
  const std::vector<RawToken> tokens = raw_tokens(text);
  const auto is_left_out = [&](const RawToken& token) {
    return is_live(gcc, token.line) && !is_live(clang, token.line);
  };
  for (auto first = tokens.begin();
       (first = std::find_if(first, tokens.end(), is_left_out)) != tokens.end();) {
    const auto end = std::find_if_not(first, tokens.end(), is_left_out);
    uint32_t from = 0;
    uint32_t to = 0;
    for (auto token = first; token != end; ++token) {
      if (token->in_directive && !shows_code(*token)) continue;
      if (from == 0) from = token->line;
      to = token->line;
    }
    if (std::any_of(first, end, shows_code))
      places.insert(concat(file_name(path), ':', from, to == from ? "" : concat('-', to)));
    first = end;
  }
}

}  // namespace

std::vector<std::string> flags_of_gcc() {
  return {"-fgnuc-version=14.2.0", "-U__clang__", "-U__clang_major__", "-U__clang_minor__",
          "-U__clang_patchlevel__"};
}

std::set<std::string> gcc_only_code(const LiveLines& clang, const LiveLines& gcc) {
  std::set<std::string> places;
  for (const auto& [path, lines] : gcc.files) {
    const auto seen = clang.files.find(path);
    if (seen == clang.files.end()) {
      add_places(path, {}, lines, places);
    } else if (seen->second != lines) {
      add_places(path, seen->second, lines, places);
    }
  }
  return places;
}

std::string gcc_only_note(const std::set<std::string>& places) {
  return concat("Not tested, since a test of the compiler's version leaves it to GCC: ",
                some_of({places.begin(), places.end()}), ". If a macro selects it, define that after --.");
}

}  // namespace heddle
