// Which source of a compile database defined each symbol when the project was last indexed. They are only
// hints: the source's object has the last word.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace heddle {

struct SourceSymbols {
  std::string source;
  std::vector<std::string> symbols;  // Sorted.

  void fields(auto& visit) { visit(source, symbols); }
};

// Where two sources define one symbol, the earlier is meant.
void save_symbol_hints(const std::string& database, const std::vector<SourceSymbols>& hints);
std::vector<SourceSymbols> load_symbol_hints(const std::string& database);
// One source for each symbol that has a hint.
std::set<std::string> hinted_sources(const std::string& database, std::set<std::string> symbols);

}  // namespace heddle
