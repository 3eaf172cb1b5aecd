#include "jobs/regress/programs.h"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

// As ldd finds them: the loader lists them and runs none of the program.
std::vector<std::string> libraries_of(const Program& program) {
  const std::string output = fs::temp_directory_path() / ("heddle-libraries-" + unique_name());
  write_file(output, "");
  const llvm::FileRemover remover(output);
  std::vector<llvm::StringRef> environment = {"LD_TRACE_LOADED_OBJECTS=1"};
  for (char** variable = environ; *variable != nullptr; ++variable) environment.emplace_back(*variable);
  if (llvm::sys::ExecuteAndWait(program.path, {program.path}, environment, {"", output, ""}) != 0)
    throw Error("cannot list the libraries of " + display_path(program.path));
  std::vector<std::string> libraries;
  const std::string text = read_file(output);
  // "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)".
  for (const llvm::StringRef line : lines_of(text)) {
    const llvm::StringRef names = line.rsplit(" (0x").first.trim();
    const std::string path = (names.contains(" => ") ? names.split(" => ").second : names).str();
    if (fs::is_regular_file(path)) libraries.push_back(fs::canonical(path));
  }
  return libraries;
}

bool have_same_content(const std::string& one, const std::string& other) {
  return one == other || read_file(one) == read_file(other);
}

// A copy of a build folder keeps the absolute search path of the original.
void require_own_library(const Program& program, const Program& other, const std::string& library) {
  const fs::path own_folder = fs::canonical(program.path).parent_path();
  const fs::path own =
      own_folder / fs::path(library).lexically_relative(fs::canonical(other.path).parent_path());
  if (!fs::is_regular_file(own) || have_same_content(own, library)) return;
  throw Error(
      concat("both builds load ", display_path(library), ", so its difference from ",
             display_path(absolute_path(own)),
             " would not be tested.\nBuild each in a folder of its own, or link with -rpath '$ORIGIN'."));
}

}  // namespace

bool are_identical(const Program& older, const Program& newer) {
  if (inspect_program(older.path) != ProgramKind::Instrumented ||
      inspect_program(newer.path) != ProgramKind::Instrumented)
    return false;
  const std::vector<std::string> before = libraries_of(older);
  const std::vector<std::string> after = libraries_of(newer);
  for (const std::string& library : before) {
    if (std::ranges::count(after, library) == 0) continue;
    require_own_library(older, newer, library);
    require_own_library(newer, older, library);
  }
  // What it opens as it runs may be found through its own path.
  const std::string bytes = read_file(newer.path);
  const bool may_load_more = bytes.find("dlopen") != std::string::npos &&
                             !fs::equivalent(parent_folder(older.path), parent_folder(newer.path));
  return !may_load_more && read_file(older.path) == bytes &&
         std::ranges::equal(before, after, have_same_content);
}

}  // namespace heddle
