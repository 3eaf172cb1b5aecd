#include "config/toml_file.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr std::string_view kLatin1 = "latin-1";

const toml::value<std::string>* latin1_text(const toml::node& node) {
  const toml::table* table = node.as_table();
  return table != nullptr && table->size() == 1 ? table->get_as<std::string>(kLatin1) : nullptr;
}

}  // namespace

TomlFile::TomlFile(std::string_view text, std::string path) : path_(std::move(path)) {
  // toml++ recurses for each part of a dotted key, and overflows the stack at some tens of thousands.
  constexpr ptrdiff_t kMostDots = 20'000;
  if (std::ranges::count(text, '.') > kMostDots)
    throw Error(concat(path_, " has more than ", with_commas(kMostDots), " dots, and may nest too deeply"));
  try {
    root_ = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(concat(path_, ':', error.source().begin.line, ": not valid TOML: ", error.description()));
  }
}

void TomlFile::fail(const toml::node& where, const std::string& problem) const {
  throw Error(concat(path_, ':', where.source().begin.line, ": ", problem));
}

const toml::table& TomlFile::table(const toml::node& node, std::string_view key) const {
  if (!node.is_table()) fail(node, concat("'", key, "' must be a table"));
  return *node.as_table();
}

Assignment TomlFile::assign(const OptionTable& options, std::string_view key, const toml::node& node,
                            std::vector<std::string> other_keys) const {
  const std::string name = canonical_key(key);
  const auto option = std::ranges::find_if(options, [&](const Option& candidate) {
    return name == candidate.name || (candidate.arity == Option::Arity::Many && name == candidate.name + "s");
  });
  if (option == options.end()) {
    for (const Option& candidate : options) other_keys.push_back(candidate.name);
    const std::string advice =
        other_keys.empty() ? "" : concat("; did you mean '", nearest(name, other_keys), "'?");
    fail(node, concat("unknown key '", key, "'", advice));
  }
  Assignment assignment{option->name, values(*option, node)};
  for (std::string& value : assignment.values) {
    if (option->is_path && !value.empty()) value = display_path(absolute_path(value, parent_folder(path_)));
    try {
      option->set(value);
    } catch (const Error& error) {
      fail(node, concat(key, ": ", error.what()));
    }
  }
  return assignment;
}

std::vector<Assignment> TomlFile::assign_all(const OptionTable& options, const toml::node& node,
                                             std::string_view key) const {
  std::vector<Assignment> assignments;
  for (const auto& [name, value] : table(node, key)) assignments.push_back(assign(options, name, value));
  return assignments;
}

std::string TomlFile::scalar(const toml::node& node, std::string_view key) const {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* text = latin1_text(node)) {
    std::wstring characters;
    if (!llvm::ConvertUTF8toWide(text->get(), characters) ||
        std::ranges::any_of(characters, [](wchar_t character) { return character > UINT8_MAX; }))
      fail(node, concat("'", key, "' has a character that is not in Latin-1"));
    return {characters.begin(), characters.end()};
  }
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  if (!node.is_floating_point()) fail(node, concat("'", key, "' takes a string, a number, true or false"));
  std::ostringstream text;
  text.precision(std::numeric_limits<double>::digits10);
  text << node.as_floating_point()->get();
  return text.str();
}

// A list inside the list is joined by commas, and a table gives KEY=VALUE for each of its values.
std::vector<std::string> TomlFile::values(const Option& option, const toml::node& node) const {
  if (option.arity != Option::Arity::Many || node.is_value()) return {scalar(node, option.name)};
  std::vector<std::string> result;
  if (const auto* entries = node.as_table()) {
    for (const auto& [key, entry] : *entries) {
      const char separator = entry.is_table() ? '.' : '=';
      for (const std::string& value : values(option, entry))
        result.push_back(concat(key.str(), separator, value));
    }
    return result;
  }
  for (const toml::node& element : *node.as_array()) {
    result.push_back(element.is_array() ? join(values(option, element), ",") : scalar(element, option.name));
  }
  return result;
}

std::string canonical_key(std::string_view key) {
  std::string name(key);
  for (char& letter : name) {
    letter = letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return name;
}

std::string toml_string(std::string_view text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string toml_text(std::string_view bytes) {
  if (llvm::json::isUTF8(bytes)) return toml_string(bytes);
  std::wstring characters;
  for (const char byte : bytes) characters += static_cast<unsigned char>(byte);
  std::string text;
  llvm::convertWideToUTF8(characters, text);
  return concat("{ ", kLatin1, " = ", toml_string(text), " }");
}

}  // namespace heddle
