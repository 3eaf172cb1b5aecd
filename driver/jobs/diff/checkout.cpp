#include "jobs/diff/checkout.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIncludeFlags[] = {"-isystem", "-iquote", "-idirafter", "-include", "-I"};

// What git prints, or none if it fails. With `index`, it uses that file in place of the user's.
std::optional<std::string> git(std::vector<std::string> words, const std::string& index = "") {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("git");
  if (!program) throw Error("git is needed to read a revision, and is not on the PATH");
  llvm::SmallString<128> output;
  if (llvm::sys::fs::createTemporaryFile("heddle-git", "txt", output))
    throw Error("cannot create a temporary file");
  const llvm::FileRemover remover(output);

  words.insert(words.begin(), *program);
  const std::string index_variable = "GIT_INDEX_FILE=" + index;
  std::vector<llvm::StringRef> environment;
  if (!index.empty()) environment.emplace_back(index_variable);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!llvm::StringRef(*variable).starts_with("GIT_INDEX_FILE=")) environment.emplace_back(*variable);
  }
  const std::vector<llvm::StringRef> arguments(words.begin(), words.end());
  if (llvm::sys::ExecuteAndWait(*program, arguments, environment, {"", output.str(), ""}) != 0)
    return std::nullopt;
  return std::string(trim(read_file(output.str().str())));
}

void write_tree(const std::string& tree, const std::string& folder) {
  const std::string partial = concat(folder, ".partial-", getpid());
  const std::string index = partial + ".index";
  std::error_code error;
  fs::create_directories(partial, error);
  const std::string top = git({"rev-parse", "--show-toplevel"}).value_or(".");
  const bool written = !error && git({"-C", top, "read-tree", tree}, index) &&
                       git({"-C", top, "checkout-index", "--all", "--prefix", partial + "/"}, index);
  if (written) fs::rename(partial, folder, error);
  fs::remove(index, error);
  fs::remove_all(partial, error);
  if (!fs::is_directory(folder, error))
    throw Error(concat("cannot write the files of a revision to ", folder));
}

// Calls `change` with each path that a flag gives to the preprocessor.
void change_include_paths(std::vector<std::string>& flags, const auto& change) {
  for (size_t index = 0; index < flags.size(); ++index) {
    for (const std::string_view flag : kIncludeFlags) {
      if (!flags[index].starts_with(flag)) continue;
      if (flags[index].size() > flag.size()) {
        flags[index] = concat(flag, change(flags[index].substr(flag.size())));
      } else if (++index < flags.size()) {
        flags[index] = change(flags[index]);
      }
      break;
    }
  }
}

void change_paths(ClassRecipe& recipe, const auto& change) {
  recipe.header = change(recipe.header);
  for (std::string& source : recipe.sources) source = change(source);
  for (std::string& header : recipe.options.includes) header = change(header);
  change_include_paths(recipe.clang_flags, change);
}

}  // namespace

std::string folder_of_version(const std::string& version, const std::string& scratch) {
  std::error_code error;
  if (fs::is_directory(version, error)) return absolute_path(version);
  const std::optional<std::string> below_top = git({"rev-parse", "--show-prefix"});
  if (!below_top)
    throw Error(concat("'", version, "' is not a directory, and there is no git repository here"));
  const auto tree = git({"rev-parse", "--verify", "--quiet", "--end-of-options", version + "^{tree}"});
  if (!tree)
    throw Error(concat("'", version, "' is neither a directory nor a revision of this git repository"));
  const std::string folder = absolute_path(tree->substr(0, 12), scratch);
  if (!fs::is_directory(folder, error)) write_tree(*tree, folder);
  return absolute_path(below_top->empty() ? "." : *below_top, folder);
}

ClassRecipe recipe_in(ClassRecipe recipe, const std::string& folder, const std::string& label) {
  std::vector<std::string> search_path = {folder};
  change_include_paths(recipe.clang_flags, [&](const std::string& path) {
    if (fs::path(display_path(path)).is_relative())
      search_path.push_back(absolute_path(display_path(path), folder));
    return path;
  });
  const auto locate = [&](const std::string& path, size_t folders) {
    std::error_code error;
    if (fs::path(display_path(path)).is_absolute()) {
      throw Error(concat(path, " must be given relative to the folder of each version"));
    }
    for (size_t index = 0; index < folders; ++index) {
      std::string found = absolute_path(display_path(path), search_path[index]);
      if (fs::is_regular_file(found, error)) return found;
    }
    throw Error(concat(label, " has no file ", path));
  };
  const std::string header = locate(recipe.header, search_path.size());
  for (const std::string& source : recipe.sources) locate(source, 1);
  // What the version lacks, such as a generated header or a submodule, is taken from here.
  change_paths(recipe, [&](const std::string& path) {
    std::error_code error;
    const std::string own = absolute_path(display_path(path), folder);
    return fs::exists(own, error) && !fs::is_empty(own, error) ? own : path;
  });
  recipe.header = header;
  recipe.clang_flags.push_back("-I" + folder);
  return recipe;
}

ClassRecipe move_recipe(ClassRecipe recipe, const std::string& from, const std::string& to) {
  change_paths(recipe, [&](const std::string& path) {
    return path == from || path.starts_with(from + "/") ? to + path.substr(from.size()) : path;
  });
  return recipe;
}

}  // namespace heddle
