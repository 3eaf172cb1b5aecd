// The facts of all of a project's files together.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "project/facts.h"
#include "project/project.h"

namespace heddle {

struct IndexedFile {
  std::string path;
  std::set<std::string> reads;  // The project's files that it includes, and itself.
  std::string error;            // Why it could not be read in full.
};

class ProjectIndex {
 public:
  // Reads each source, and each header that nothing includes, in `jobs` processes. What has not changed comes
  // from the cache. `progress` is given each file as its turn comes. Throws Error after Ctrl-C.
  ProjectIndex(const Project& project, size_t jobs, const std::function<void(const std::string&)>& progress);
  explicit ProjectIndex(const std::vector<UnitFacts>& units);

  const std::map<std::string, FunctionFacts>& functions() const { return functions_; }
  const std::map<std::string, ClassFacts>& classes() const { return classes_; }
  const std::vector<IndexedFile>& files() const { return files_; }

  // These give null for an unknown key.
  const FunctionFacts* function(const std::string& key) const;
  const ClassFacts* find_class(const std::string& key) const;

  // The functions whose owner it is.
  const std::vector<const FunctionFacts*>& members(const std::string& key) const;
  // With theirs in turn. The nearest come first.
  std::vector<const ClassFacts*> bases(const ClassFacts& derived) const;
  std::vector<const ClassFacts*> derived(const ClassFacts& base) const;
  // The function that it names, and for a virtual call those that override that.
  std::vector<const FunctionFacts*> callees(const CallFacts& call) const;
  // The roots, and all that they may call.
  std::set<const FunctionFacts*> reached_from(std::vector<const FunctionFacts*> roots) const;

 private:
  void add(const UnitFacts& unit);
  void link();

  std::map<std::string, FunctionFacts> functions_;
  std::map<std::string, ClassFacts> classes_;
  std::vector<IndexedFile> files_;
  std::map<std::string, std::vector<const FunctionFacts*>> members_;
  std::map<std::string, std::vector<const FunctionFacts*>> overriders_;
  std::map<std::string, std::vector<const ClassFacts*>> derived_;
};

}  // namespace heddle
