// A project's own compile_commands.json: the flags for its header, and the sources that the class needs.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace heddle {

struct ProjectSource {
  std::string path;
  std::string object;              // From the project's own build. It may not exist.
  std::vector<std::string> flags;  // See ProjectFlags.
  std::vector<std::string> left_out = {};
};

// What suggests that a source defines a symbol.
enum class Likelihood : uint8_t {
  Indexed,   // It did when the project was last scanned.
  Defines,   // The project's own object of it does, or it has a line that looks like the definition.
  Mentions,  // It has the symbol's names.
};

class CompileDatabase {
 public:
  explicit CompileDatabase(const std::string& build_directory);  // Or the file itself. Throws Error.

  const std::string& file() const { return file_; }
  const std::vector<ProjectSource>& sources() const { return sources_; }
  // The database and its response files.
  const std::set<std::string>& inputs() const { return inputs_; }

  struct HeaderFlags {
    std::vector<std::string> flags;
    std::set<std::string> rivals;  // The sources by whose edit another one's flags would be chosen.
    std::vector<std::string> left_out;
    bool is_c = false;  // The source that they are from.
  };
  HeaderFlags flags_for(const std::string& header) const;

  const ProjectSource* find(const std::string& path) const;  // Null if it is not listed.
  // The project's own, as far as the text of its sources shows.
  std::set<std::string> headers() const;

  std::vector<ProjectSource> sources_defining(const std::set<std::string>& symbols,
                                              Likelihood likelihood) const;
  // Those that name the header, and look as if they defined some of it.
  std::vector<ProjectSource> sources_beside(const std::string& header) const;

 private:
  std::string file_;
  std::set<std::string> inputs_;
  std::vector<ProjectSource> sources_;
};

// What one of these files includes before the header, and the file through which it includes that. Paths, and
// names of system headers.
std::vector<std::string> includes_up_to(const std::string& header, std::vector<ProjectSource> sources);

}  // namespace heddle
