#include "frontend/forward_declarations.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "frontend/source_text.h"

namespace heddle {
namespace {

using Names = std::set<std::string, std::less<>>;

struct ClassNames {
  Names declared;
  Names defined;
  Names passed;  // By pointer or reference, to a function that is no constructor.
};

ClassNames class_names_in(const std::string& text) {
  const std::vector<RawToken> tokens = raw_tokens(text);
  const auto at = [&](size_t index) { return index < tokens.size() ? tokens[index].text : ""; };
  ClassNames names;
  bool is_in_parameters = false;
  for (size_t index = 1; index < tokens.size(); ++index) {
    if (at(index) == "(") is_in_parameters = !names.defined.contains(at(index - 1));
    if (at(index) == ")") is_in_parameters = false;
    if (is_in_parameters && (at(index) == "*" || at(index) == "&")) names.passed.emplace(at(index - 1));
    if (at(index - 1) != "class" || !tokens[index].is_name) continue;
    // A macro may stand before the name.
    size_t name = index;
    while (name + 1 < tokens.size() && tokens[name + 1].is_name && at(name + 1) != "final") ++name;
    const std::string_view next = at(name + 1);
    if (next == ";") names.declared.emplace(at(name));
    if (next == "{" || next == ":" || next == "final") names.defined.emplace(at(name));
  }
  return names;
}

}  // namespace

std::vector<std::string> headers_of_parameters(const std::string& header) {
  const ClassNames own = class_names_in(source_text(header));
  Names wanted = own.declared;
  std::erase_if(wanted, [&](const std::string& name) {
    return own.defined.contains(name) || !own.passed.contains(name);
  });
  if (wanted.empty()) return {};

  const std::filesystem::path path(header);
  std::set<std::string> neighbours;
  std::error_code error;
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(path.parent_path(), error)) {
    if (entry.path().extension() == path.extension() && entry.is_regular_file(error))
      neighbours.insert(entry.path());
  }
  std::vector<std::string> headers;
  for (const std::string& neighbour : neighbours) {
    const std::string text = source_text(neighbour);
    if (std::ranges::none_of(wanted,
                             [&](const std::string& name) { return text.find(name) != std::string::npos; }))
      continue;
    const Names defined = class_names_in(text).defined;
    if (std::erase_if(wanted, [&](const std::string& name) { return defined.contains(name); }) > 0)
      headers.push_back(neighbour);
  }
  return headers;
}

}  // namespace heddle
