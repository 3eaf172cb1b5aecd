// Clang as a child process, with the flags that a harness needs.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace heddle {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more);

struct ClangResult {
  bool succeeded = false;
  std::string output;
};

// At most one for each core runs at a time. `log` is a file for its output. Throws Error if Clang cannot
// start.
ClangResult run_clang(const Words& arguments, const std::string& log);

// Among a source's flags: it is C++, although it ends in .c.
inline constexpr const char* kCompileAsCxx = "-xc++";

// The user's flags, sorted by the step that takes them.
class UserFlags {
 public:
  explicit UserFlags(const Words& flags);

  Words for_cxx() const;
  Words for_c() const;
  bool is_c(const std::string& source) const;
  Words for_source(const std::string& source) const;
  const Words& for_link() const { return link_; }
  const Words& sources() const { return sources_; }  // Named among the flags.
  bool names_cxx_standard() const { return !cxx_standard_.empty(); }
  bool names_c_standard() const { return !c_standard_.empty(); }

 private:
  Words compile_;
  Words cxx_standard_;
  Words c_standard_;
  Words link_;
  Words sources_;
  bool compiles_as_cxx_ = false;
};

// With the words of each @FILE in its place. Throws Error.
Words expand_response_files(const Words& flags);
// The files that flags name after `=`, `,` or `@`, or as a word of their own: a plugin, a configuration file,
// a linker script.
std::set<std::string> files_named_by(const Words& flags);

bool is_c_source(const std::string& path);
bool is_source(const std::string& path);

// Adds the files that a Makefile rule from Clang or the linker depends on.
void read_dependencies(const std::string& rule_file, std::set<std::string>& files);

// The start of Clang's output, which is where the cause is.
std::string first_errors(const std::string& output);

}  // namespace heddle
