#include "project/libraries.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <set>

#include "frontend/source_text.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string link_lines(const std::string& build_folder) {
  std::string lines;
  const std::string ninja = source_text(build_folder + "/build.ninja");
  for (const std::string_view line : lines_of(ninja)) {
    if (trim(line).starts_with("LINK_")) lines += concat(line, '\n');
  }
  std::error_code error;
  if (!ninja.empty() || !std::filesystem::exists(build_folder + "/CMakeCache.txt", error)) return lines;
  for (std::filesystem::recursive_directory_iterator entry(build_folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename() == "link.txt") lines += source_text(entry->path()) + '\n';
  }
  return lines;
}

// Only a shared one, since another could take the place of the project's own sources.
bool is_installed(const std::string& name) {
  return llvm::any_of(Words{"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"},
                      [&](const std::string& folder) {
                        std::error_code error;
                        return std::filesystem::exists(concat(folder, "/lib", name, ".so"), error);
                      });
}

}  // namespace

Words system_libraries(const std::string& build_folder) {
  const std::string lines = link_lines(build_folder);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(lines, words);
  std::set<std::string> flags;
  for (llvm::StringRef word : words) {
    const std::string file = word.starts_with("/usr/lib") ? file_name(word.str()) : "";
    const std::string name = word.consume_front("-l")  ? word.str()
                             : file.starts_with("lib") ? file.substr(3, file.find(".so") - 3)
                                                       : "";
    if (!name.empty() && name != "m" && name.find('/') == std::string::npos && is_installed(name))
      flags.insert("-l" + name);
  }
  return {flags.begin(), flags.end()};
}

}  // namespace heddle
