// A project's own compile_commands.json: the flags for its header, and the sources that the class needs.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace heddle {

struct ProjectSource {
  std::string path;
  std::string object;              // From the project's own build. It may not exist.
  std::vector<std::string> flags;  // Only those that change what the source means, with absolute paths.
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
  };
  HeaderFlags flags_for(const std::string& header) const;

  // The sources that may define one of these symbols: by their objects, and else by their text.
  std::vector<ProjectSource> sources_defining(const std::set<std::string>& symbols) const;

 private:
  std::string file_;
  std::set<std::string> inputs_;
  std::vector<ProjectSource> sources_;
};

}  // namespace heddle
