// For --since: what differs between the merge base and the working tree, and which candidates that reaches.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "jobs/diff/versions.h"
#include "project/candidates.h"
#include "report/report.h"

namespace heddle {

struct ChangedCode {
  std::set<const FunctionFacts*> functions;
  std::set<std::string> files;  // With a change outside any function, which may bear on all of their code.

  // A helper is reached only by a change of its own, since its owners stand for what it calls.
  bool reaches(const ScanCandidate& candidate) const;
};

class ProjectChange {
 public:
  // Keeps the reference. Throws Error.
  ProjectChange(const Project& project, const std::string& revision);

  const std::string& base() const { return base_; }
  bool is_empty() const { return files_.empty(); }
  ChangedCode code_in(const ProjectIndex& index) const;
  // Of these functions, as in "queue.h:12-14".
  Words lines_not_run(const std::set<const FunctionFacts*>& functions, const LineCoverage& coverage) const;

  // The two below need it.
  void write_old_version(const std::string& scratch);
  // None if the header is new.
  std::optional<Both<ClassRecipe>> recipes_of(const ClassRecipe& recipe) const;
  Origins origins_of(const Both<ClassRecipe>& recipes) const;

 private:
  struct ChangedFile {
    std::string old_path;      // Empty if it is new.
    std::set<uint32_t> lines;  // Those with code that was added or edited.
    std::set<uint32_t> cuts;   // Code was removed after each of these.
  };

  void add_file(const std::string& old_path, const std::string& path);

  const Project& project_;
  std::string top_;
  std::string base_;
  std::string database_;
  std::string old_database_;
  Both<Checkout> checkouts_;
  std::map<std::string, ChangedFile> files_;
};

}  // namespace heddle
