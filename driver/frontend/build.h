// The steps of one cold build, in a cache entry of its own.
#pragma once

#include <functional>
#include <future>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/c_header.h"
#include "frontend/cache.h"
#include "frontend/clang_runner.h"
#include "frontend/compile_database.h"
#include "frontend/frontend.h"
#include "frontend/lookups.h"
#include "frontend/objects.h"
#include "frontend/reader.h"

namespace heddle {

// In quotes if it is a path, and in angle brackets if it is a name. Throws Error.
std::string include_of(const std::string& header);

class Build {
 public:
  // The subject's header and sources are absolute, unless the header is a name on the include path.
  Build(Subject subject, CacheEntry& entry);

  Harness harness();
  std::vector<ClassSummary> classes();

  // Of the result that has been returned.
  Dependencies dependencies() const;

 private:
  struct Unit {
    std::string source;
    Words flags;  // Its own, from the compile database.
    std::shared_future<CompiledObject> compiled;
    std::string note = {};  // What it took to compile it.
  };

  // What the header has turned out to need.
  struct Needs {
    Words folders;  // On the include path.
    Words standard_headers;
    Words project_headers;
    Words parameter_headers;  // They end subject_.includes.
    std::string macro;        // It switches the implementation on.
    std::string failed_macro;
    std::optional<ProjectSource> implementation;  // Or else the source that does.
    CHeader c;                                    // If it is C, but not C++.
    bool c_unit = false;                          // Its definitions are compiled apart, as kCUnitFile.
    Words header_flags;
    bool was_read_as_c = false;
    bool asked_project = false;
  };
  static constexpr const char* kCUnitFile = "definitions.c";

  struct Linked {
    ClangResult result;
    std::set<std::string> undefined;
    std::map<std::string, std::string> in_libraries;  // The class's own symbols that no pass has seen.
  };

  UserFlags user_flags() const { return UserFlags(subject_.flags); }
  Words harness_flags(const Words& own) const;
  Words in_process_command(const Words& own) const;
  Words reader_command() const;
  std::vector<std::string> objects() const;

  Unit start_unit(const std::string& source, const Words& flags);
  void finish_unit(Unit& unit);
  void start_lookups(const std::string& source, const Words& own);
  std::set<std::string> gcc_only_places() const;
  void describe_includes();
  void check_method_names() const;
  void compile_thunks();

  // In prelude.cpp.
  std::string lines_before_header(const std::function<std::string(const std::string&)>& spell) const;
  void write_surroundings(ClassModel& model,
                          const std::function<std::string(const std::string&)>& spell) const;
  void find_implementation();
  void choose_language(bool project_is_c);
  CHeader read_as_c();
  bool translate_c();
  bool compile_bodies_as_c();
  void add_flag(const std::string& flag);
  bool meet_need(const std::string& errors);
  ClangResult compile_prelude(const Words& flags);
  void precompile();
  void read_subject();
  ProjectTexts project_texts();
  void supply_headers(Unit& unit);
  std::vector<std::string> notes() const;

  // In linking.cpp.
  Linked link();
  bool take_needed_units(std::vector<Unit> candidates, const std::set<std::string>& symbols);
  bool add_project_sources(const std::set<std::string>& symbols);
  void drop_undefined(const Linked& linked);
  void drop_uninstrumented(const Linked& linked);
  void compile_and_link();
  void note_link_dependencies();

  Subject subject_;
  CacheEntry& entry_;
  std::optional<CompileDatabase> database_;
  Words database_flags_;  // Those of subject_.flags that it gave.
  Words left_out_flags_;
  Needs needs_;
  ClassModel prelude_;  // Only its includes.
  Reading reading_;
  std::vector<Unit> units_;
  std::vector<Unit> spare_units_;  // From the compile database, but not needed so far.
  std::set<std::string> tried_sources_;
  std::set<std::string> gcc_only_in_units_;
  Dependencies dependencies_;
  std::vector<std::shared_future<Lookups>> lookups_;
};

}  // namespace heddle
