// What Clang's AST says about a class. The code is in ast/, the only folder that includes Clang's AST
// headers.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "frontend/frontend.h"
#include "scenario/model.h"

namespace heddle {

struct Reading {
  // Nothing of it has been compiled yet. Operations with one signature are guesses at one member template,
  // the best first.
  ClassModel model;
  std::set<Pattern> written_by_user;           // Code of operations and forms. An error in it is the user's.
  std::map<std::string, std::string> symbols;  // By signature: the operations that the header only declares.
  std::set<std::string> declared_methods;      // The symbols of all such methods, private ones too.
  std::set<std::string> files;                 // Where the class and its bases are defined.
  bool shows_fields = false;                   // Some result is a struct, whose fields may be uninitialised.
  std::vector<std::string> warnings;
};

// The arguments that the project's sources give to the template of this name, as in "<int, 4>". If it is
// null, a template gets arguments by their use alone.
using ProjectTexts = std::function<std::vector<std::string>(std::string_view name)>;

// `command` is a Clang command that includes the header, and `probe` a file to write and add to it. Throws
// Error.
Reading read_class(const Subject& subject, const std::vector<std::string>& command, const std::string& probe,
                   const ProjectTexts& project);
std::vector<ClassSummary> read_classes(const std::string& header, const std::vector<std::string>& command,
                                       const std::string& probe, const ProjectTexts& project);

}  // namespace heddle
