// The functions of both versions as they are written. Compiled code shows only what the harness can call: not
// a member template that nothing instantiates, nor a source that the link did not need.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "frontend/definitions.h"
#include "jobs/diff/versions.h"

namespace heddle {

// Its name and those of its callees are without template arguments.
struct WrittenFunction : Definition {
  bool is_linked = true;  // Its source is part of the harness.
  bool is_changed = false;
};

class WrittenCode {
 public:
  // Parses both versions, or takes that from the cache. Keeps a reference.
  explicit WrittenCode(const Versions& versions);

  // Those with a body.
  const std::vector<WrittenFunction>& functions(Version version) const { return functions_[version]; }
  // What the version's harness was compiled from.
  const std::set<std::string>& files(Version version) const { return files_[version]; }
  // Changed sources that may define a method, and that Clang rejects.
  const std::vector<std::string>& unreadable() const { return unreadable_; }

  // A member of the class, of a base or of a nested class; or a friend or a C function that it offers.
  bool belongs_to_class(const std::string& name) const;
  // Of the new version: the function, and all that it may call.
  std::vector<const WrittenFunction*> reach_of(const WrittenFunction& function) const;

 private:
  void add(Version version, Definitions definitions, bool is_linked);
  std::set<std::string> undefined_names() const;
  void read_unlinked_sources();

  const Versions& versions_;
  Both<std::vector<WrittenFunction>> functions_;
  Both<std::set<std::string>> files_;
  std::vector<WrittenFunction> declared_;           // In the new version, without a body.
  std::multimap<std::string, size_t> by_own_name_;  // Into the new version's functions.
  std::vector<std::string> unreadable_;
};

// False also if only one of them exists.
bool have_same_bytes(const std::string& one, const std::string& other);

}  // namespace heddle
