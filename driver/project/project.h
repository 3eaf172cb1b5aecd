// The files of a project, and how to compile them.
#pragma once

#include <string>
#include <vector>

#include "frontend/clang_runner.h"
#include "frontend/compile_database.h"

namespace heddle {

struct Project {
  std::string root;
  std::string folder;    // The part of it that is asked about.
  std::string database;  // Empty if the project has only headers.
  std::vector<ProjectSource> sources;
  std::vector<std::string> headers;    // Of `folder`, without those of tests and of other projects.
  std::vector<std::string> flags;      // For every file, after those of the database.
  std::vector<std::string> libraries;  // Flags for linking.
  std::vector<std::string> notes;      // What was assumed.
  bool has_include_folder = false;

  // Tests, examples, generated code and copies of other projects are not.
  bool is_subject(const std::string& file) const;
  bool is_test(const std::string& file) const;
  // Whether users are not meant to include it.
  bool is_internal(const std::string& file) const;
};

// One of the two may be empty. A folder with sources and no database gets one in `scratch`. Throws Error.
Project open_project(const std::string& folder, const std::string& build_directory,
                     const std::vector<std::string>& flags, const std::string& scratch);

}  // namespace heddle
