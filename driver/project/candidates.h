// What a scan tests, and how to get at it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/sharing.h"

namespace heddle {

struct Approach {
  std::string header;
  std::string class_name;
  std::vector<std::string> includes = {};  // For its template arguments.
};

struct ScanCandidate {
  std::string name;  // Without template arguments.
  std::string file;
  Sign sign = Sign::None;
  // The best first. Empty if only its own source can name it.
  std::vector<Approach> approaches = {};
  std::vector<std::string> excludes = {};  // The functions of a module that belong to a handle.
  std::vector<const FunctionFacts*> interface = {};
  std::set<const FunctionFacts*> reached = {};
  Words unlocked = {};            // Methods for which Rule::Assignment holds.
  std::vector<Words> roles = {};  // For --one-thread.
  bool is_internal = false;
  // If it is a helper: the public candidates that reach it, by index. Those that reach most of it come first.
  std::vector<size_t> owners = {};
};

// Sorted by name. `named` are the values of --class.
std::vector<ScanCandidate> find_candidates(const Project& project, const ProjectIndex& index,
                                           Sharing& sharing, const std::vector<std::string>& named);

// The classes, without template arguments, and the module of one header that have a sign. Of a database only
// the sources that mention the header are read.
std::set<std::string> shared_in_header(const std::string& header, const std::vector<std::string>& sources,
                                       const std::vector<std::string>& flags,
                                       const std::string& build_directory);

}  // namespace heddle
