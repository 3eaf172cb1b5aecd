// An option is declared once and then serves the command line, heddle.toml and --help.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heddle {

struct Option {
  enum class Arity : uint8_t { Switch, One, Many };

  // "fail-fast" is --fail-fast, and fail-fast or fail_fast in heddle.toml. An upper-case name ("HEADER") is a
  // positional argument.
  std::string name;
  std::string value_name;
  std::string help;
  Arity arity = Arity::One;
  // Throws Error, saying what was expected. A switch is given "true" or "false".
  std::function<void(const std::string&)> set;
  // The values that would restore the present state. Only the options that a schedule stores need it.
  std::function<std::vector<std::string>()> get = nullptr;
  char letter = 0;
  bool required = false;
  bool is_path = false;                 // In heddle.toml it is relative to that file.
  std::vector<std::string> words = {};  // The values that a shell offers; none means files.

  bool is_positional() const { return name[0] >= 'A' && name[0] <= 'Z'; }
};

using OptionTable = std::vector<Option>;

// Each keeps a reference to its target.
Option switch_option(std::string name, std::string help, bool& target);
Option text_option(std::string name, std::string value_name, std::string help, std::string& target);
Option path_option(std::string name, std::string value_name, std::string help, std::string& target);
Option list_option(std::string name, std::string value_name, std::string help,
                   std::vector<std::string>& target);
Option number_option(std::string name, std::string help, uint64_t& target, uint64_t least = 0,
                     uint64_t most = UINT64_MAX);
Option number_option(std::string name, std::string help, uint32_t& target, uint32_t least = 0,
                     uint32_t most = UINT32_MAX);
Option positional(std::string name, std::string help, std::string& target);
Option positional(std::string name, std::string help, std::vector<std::string>& target);
Option required(Option option);
Option offering(std::vector<std::string> words, Option option);

// These throw Error.
uint64_t parse_number(const std::string& text, uint64_t least, uint64_t most);
double parse_seconds(const std::string& text);
// The index of `text` among `words`.
size_t parse_word(const std::string& text, const std::vector<std::string>& words);

// `words` name the enumerators, in order.
template <class Enum>
Option word_option(std::string name, std::string value_name, std::string help,
                   const std::vector<std::string>& words, Enum& target) {
  return {.name = std::move(name),
          .value_name = std::move(value_name),
          .help = std::move(help),
          .set = [&target,
                  words](const std::string& text) { target = static_cast<Enum>(parse_word(text, words)); },
          .get = [&target, words] { return std::vector{words[static_cast<size_t>(target)]}; },
          .words = words};
}

}  // namespace heddle
