#include "frontend/symbol_hints.h"

#include <algorithm>

#include "frontend/cache.h"
#include "heddle/abi/wire.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string hints_file(const std::string& database) {
  return cache_folder("symbols") / hex(stable_hash(database), 16);
}

}  // namespace

void save_symbol_hints(const std::string& database, const std::vector<SourceSymbols>& hints) {
  write_cached(hints_file(database), wire::encode(hints));
}

std::vector<SourceSymbols> load_symbol_hints(const std::string& database) {
  std::vector<SourceSymbols> hints;
  const std::optional<std::string> bytes = read_cached(hints_file(database));
  return bytes && wire::decode(*bytes, hints) ? hints : std::vector<SourceSymbols>();
}

std::set<std::string> hinted_sources(const std::string& database, std::set<std::string> symbols) {
  std::set<std::string> sources;
  for (const SourceSymbols& hint : load_symbol_hints(database)) {
    const auto is_here = [&](const std::string& symbol) {
      return std::ranges::binary_search(hint.symbols, symbol);
    };
    if (std::erase_if(symbols, is_here) > 0) sources.insert(hint.source);
  }
  return sources;
}

}  // namespace heddle
