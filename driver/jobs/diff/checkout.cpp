#include "jobs/diff/checkout.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

// Of the repository whose top is `top`. False if git fails.
bool write_files(const std::string& top, const std::string& tree, const std::string& folder,
                 const std::string& index) {
  std::error_code error;
  fs::remove(index, error);
  if (!git({"-C", top, "read-tree", tree}, index) ||
      !git({"-C", top, "checkout-index", "--all", "--prefix", folder + "/"}, index))
    return false;
  // Each entry is "MODE TYPE OBJECT\tPATH", and a submodule's type is "commit".
  for (const std::string& entry :
       split(git({"-C", top, "ls-tree", "-r", "-d", "-z", tree}).value_or(""), '\0')) {
    const auto [description, path] = llvm::StringRef(entry).split('\t');
    const std::string commit = description.split(" commit ").second.str();
    const std::string submodule = absolute_path(path.str(), top);
    if (commit.empty() || !fs::exists(submodule + "/.git", error)) continue;
    if (!write_files(submodule, commit, absolute_path(path.str(), folder), index))
      throw Error(
          concat("the submodule ", display_path(submodule), " lacks the commit ", commit, "; fetch it"));
  }
  return true;
}

void write_tree(const std::string& top, const std::string& tree, const std::string& folder) {
  const std::string partial = concat(folder, ".partial-", getpid());
  const std::string index = partial + ".index";
  std::error_code error;
  const auto clean_up = llvm::make_scope_exit([&] {
    fs::remove(index, error);
    fs::remove_all(partial, error);
  });
  fs::create_directories(partial, error);
  if (!error && write_files(top, tree, partial, index)) fs::rename(partial, folder, error);
  if (!fs::is_directory(folder, error))
    throw Error(concat("cannot write the files of a revision to ", folder));
}

// A build system may know a folder by a symbolic link. A file's own name stays, since a link to a file has
// its counterpart too.
fs::path resolved_path(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error) ? fs::weakly_canonical(path, error)
                                       : fs::weakly_canonical(path.parent_path(), error) / path.filename();
}

}  // namespace

Checkout check_out(const std::string& version, const std::string& scratch) {
  std::error_code error;
  if (fs::is_directory(version, error))
    return {absolute_path(version), absolute_path(version), absolute_path("."), absolute_path(".")};
  const std::optional<std::string> top = git({"rev-parse", "--show-toplevel"});
  if (!top) throw Error(concat("'", version, "' is not a directory, and there is no git repository here"));
  const std::string root = write_revision(*top, version, scratch);
  return {absolute_path(fs::relative(".", *top, error).string(), root), root, absolute_path("."), *top};
}

std::string write_revision(const std::string& top, const std::string& revision, const std::string& scratch) {
  const auto tree =
      git({"-C", top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{tree}"});
  if (!tree)
    throw Error(concat("'", revision, "' is neither a directory nor a revision of this git repository"));
  std::string root = absolute_path(tree->substr(0, 12), scratch);
  if (std::error_code error; !fs::is_directory(root, error)) write_tree(top, *tree, root);
  return root;
}

std::optional<std::string> counterpart(const Both<Checkout>& checkouts, Version version,
                                       const std::string& path) {
  const Checkout& own = checkouts[version];
  const Checkout working = {own.working_folder, own.working_root, own.working_folder, own.working_root};
  // One checkout may lie inside another.
  const Checkout* home = nullptr;
  for (const Checkout* checkout : {&own, &checkouts[other_than(version)], &working}) {
    if (lies_in(path, checkout->root) && (home == nullptr || !lies_in(home->root, checkout->root)))
      home = checkout;
  }
  if (home == nullptr) return std::nullopt;
  if (home == &own) return path;
  const fs::path relative = resolved_path(path).lexically_relative(resolved_path(home->folder));
  std::string found = absolute_path(relative.string(), own.folder);
  return lies_in(found, own.root) ? std::optional(std::move(found)) : std::nullopt;
}

bool lies_in(const std::string& path, const std::string& folder) {
  const fs::path relative = resolved_path(path).lexically_relative(resolved_path(folder));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace heddle
