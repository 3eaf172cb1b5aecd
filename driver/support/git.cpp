#include "support/git.h"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

#include <filesystem>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {

std::optional<std::string> git(std::vector<std::string> words, const std::string& index) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("git");
  if (!program) throw Error("git is needed to read a revision, and is not on the PATH");
  const std::string output = std::filesystem::temp_directory_path() / ("heddle-git-" + unique_name());
  write_file(output, "");
  const llvm::FileRemover remover(output);

  words.insert(words.begin(), *program);
  const std::string index_variable = "GIT_INDEX_FILE=" + index;
  std::vector<llvm::StringRef> environment;
  if (!index.empty()) environment.emplace_back(index_variable);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!llvm::StringRef(*variable).starts_with("GIT_INDEX_FILE=")) environment.emplace_back(*variable);
  }
  const std::vector<llvm::StringRef> arguments(words.begin(), words.end());
  if (llvm::sys::ExecuteAndWait(*program, arguments, environment, {"", output, ""}) != 0) return std::nullopt;
  return std::string(trim(read_file(output)));
}

}  // namespace heddle
