// Where the files of one version are.
#pragma once

#include <optional>
#include <string>

#include "jobs/diff/both.h"

namespace heddle {

struct Checkout {
  std::string folder;  // Where relative paths start.
  std::string root;    // Holds all its files: `folder`, or for a revision the top of the repository.
  // What those two stand for.
  std::string working_folder;
  std::string working_root;
};

// `version` is a directory or a git revision. A revision is written below `scratch`, once, with its
// submodules; neither the user's files nor their index are touched. Throws Error.
Checkout check_out(const std::string& version, const std::string& scratch);

// Likewise for a revision of the repository at `top`. Returns the folder.
std::string write_revision(const std::string& top, const std::string& revision, const std::string& scratch);

// Where `version` would keep what the working tree or the other version has at `path`; it may lack it. None
// if the path belongs to neither.
std::optional<std::string> counterpart(const Both<Checkout>& checkouts, Version version,
                                       const std::string& path);

bool lies_in(const std::string& path, const std::string& folder);

}  // namespace heddle
