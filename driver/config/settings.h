// What a command was told, by heddle.toml and then by its flags.
#pragma once

#include <string>
#include <vector>

#include "config/class_options.h"
#include "config/search_options.h"

namespace heddle {

struct Assignment {
  std::string option;
  std::vector<std::string> values;
};

struct ClassTable {
  std::string name;  // A glob.
  std::vector<Assignment> assignments;
};

// The pattern is a glob. "Queue" names lib::Queue<int> too.
bool names_class(const std::string& table_name, const std::string& class_name);

struct Settings {
  SearchOptions search;
  std::vector<std::string> rest;  // What follows "--".

  std::vector<ClassTable> class_tables;  // The file's top level comes first, as "*".
  std::vector<Assignment> class_flags;

  // The file's top level, then its tables for this class, then the flags.
  ClassOptions class_options(const std::string& class_name) const;
};

}  // namespace heddle
