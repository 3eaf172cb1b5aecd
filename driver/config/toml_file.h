// What the readers of heddle.toml and of schedules share. toml++ is slow to compile: keep this out of
// headers.
#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "config/option.h"
#include "config/settings.h"

namespace heddle {

// Every method throws Error, naming the file and the line.
class TomlFile {
 public:
  TomlFile(std::string_view text, std::string path);

  const toml::table& root() const { return root_; }
  [[noreturn]] void fail(const toml::node& where, const std::string& problem) const;

  const toml::table& table(const toml::node& node, std::string_view key) const;
  // A number, true or false, or what toml_text wrote.
  std::string scalar(const toml::node& node, std::string_view key) const;
  // Sets the option that `key` names. If there is none, names the nearest of the options and `other_keys`.
  Assignment assign(const OptionTable& options, std::string_view key, const toml::node& node,
                    std::vector<std::string> other_keys = {}) const;
  // Sets every key of a table.
  std::vector<Assignment> assign_all(const OptionTable& options, const toml::node& node,
                                     std::string_view key) const;

 private:
  std::vector<std::string> values(const Option& option, const toml::node& node) const;

  std::string path_;
  toml::table root_;
};

// Keys are the same in any letter case, and with _ for -.
std::string canonical_key(std::string_view key);

// `text` must be UTF-8.
std::string toml_string(std::string_view text);
// A string; or, for bytes that are not UTF-8, { latin-1 = "..." } with a character for each byte.
std::string toml_text(std::string_view bytes);

}  // namespace heddle
