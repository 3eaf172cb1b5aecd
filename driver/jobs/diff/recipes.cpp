#include "jobs/diff/recipes.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "frontend/cache.h"
#include "frontend/clang_runner.h"
#include "frontend/compile_database.h"
#include "support/files.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIncludeFlags[] = {"-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-I"};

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
  for (std::string& flag : recipe.clang_flags) {
    if (!flag.starts_with('-') && is_source(flag)) flag = change(flag);
  }
}

bool has_content(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) || (fs::is_directory(path, error) && !fs::is_empty(path, error));
}

// What the version lacks, such as a generated header, stays where it is.
std::string own_copy(const Both<Checkout>& checkouts, Version version, const std::string& path) {
  const std::string relative = display_path(path);
  const std::string below = absolute_path(relative, checkouts[version].folder);
  if (fs::path(relative).is_relative() && has_content(below) && below != absolute_path(path)) return below;
  const std::optional<std::string> own = counterpart(checkouts, version, absolute_path(path));
  return own && has_content(*own) ? *own : path;
}

// The version's own, or else the one that was named, or else the other version's.
CompileDatabase open_database(const Both<Checkout>& checkouts, Version version, const std::string& given) {
  for (const std::string& path :
       {own_copy(checkouts, version, given), given, own_copy(checkouts, other_than(version), given)}) {
    std::error_code error;
    if (fs::is_regular_file(path, error) || fs::exists(path + "/compile_commands.json", error))
      return CompileDatabase(path);
  }
  return CompileDatabase(given);
}

// The database knows nothing of a source that has since been renamed or removed. It gets a neighbour's flags.
void add_removed_sources(const std::map<std::string, ProjectSource>& by_listed_folder,
                         std::vector<ProjectSource>& sources) {
  for (const auto& [listed_folder, neighbour] : by_listed_folder) {
    std::error_code error;
    for (const fs::path& file : fs::directory_iterator(parent_folder(neighbour.path), error)) {
      if (is_source(file) && !fs::exists(listed_folder / file.filename(), error))
        sources.push_back({file, "", neighbour.flags});
    }
  }
}

std::vector<ProjectSource> sources_in(const Both<Checkout>& checkouts, Version version,
                                      const CompileDatabase& database) {
  const std::string build_folder = parent_folder(database.file());
  const bool lacks_build_folder = !has_content(counterpart(checkouts, version, build_folder).value_or(""));
  std::map<std::string, std::string> include_paths;
  std::map<std::string, ProjectSource> by_listed_folder;
  std::vector<ProjectSource> sources;
  for (ProjectSource source : database.sources()) {
    change_include_paths(source.flags, [&](const std::string& path) {
      const auto [entry, is_new] = include_paths.try_emplace(path, path);
      const auto own = is_new && path.starts_with('/') ? counterpart(checkouts, version, path) : std::nullopt;
      if (own && has_content(*own)) entry->second = *own;
      return entry->second;
    });
    const std::string listed = source.path;
    const bool is_generated = lacks_build_folder && lies_in(listed, build_folder);
    if (!is_generated) source.path = counterpart(checkouts, version, listed).value_or(listed);
    if (source.path != listed) {
      source.object.clear();
      by_listed_folder.try_emplace(parent_folder(listed), source);
    }
    if (has_content(source.path)) sources.push_back(std::move(source));
  }
  add_removed_sources(by_listed_folder, sources);
  return sources;
}

}  // namespace

std::string database_in(const Both<Checkout>& checkouts, Version version, const std::string& given) {
  const CompileDatabase database = open_database(checkouts, version, given);
  const std::vector<ProjectSource> sources = sources_in(checkouts, version, database);
  if (std::ranges::equal(sources, database.sources(), [](const auto& one, const auto& other) {
        return one.path == other.path && one.flags == other.flags;
      }))
    return database.file();
  if (sources.empty())
    throw Error(
        concat("the ", name_of(version), " version has no source of ", display_path(database.file())));
  llvm::json::Array commands;
  for (const ProjectSource& source : sources) {
    commands.push_back(llvm::json::Object{
        {"directory", checkouts[version].folder},
        {"file", source.path},
        {"arguments", llvm::json::Array(Words{"cc"} + source.flags + Words{"-c", source.path})}});
  }
  const std::string text = llvm::formatv("{0:2}\n", llvm::json::Value(std::move(commands)));
  const std::string request = "database\n" + text;
  if (std::optional<std::string> file = CacheEntry::find(request)) return std::move(*file);
  CacheEntry entry(request);
  const std::string file = entry.path("compile_commands.json");
  write_file(file, text);
  entry.store(file, {{file}, {}});
  return file;
}

ClassRecipe recipe_in(ClassRecipe recipe, const Both<Checkout>& checkouts, Version version,
                      const std::string& label) {
  const std::string& folder = checkouts[version].folder;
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
  change_paths(recipe, [&](const std::string& path) { return own_copy(checkouts, version, path); });
  recipe.header = header;
  recipe.clang_flags.push_back("-I" + folder);
  if (std::string& database = recipe.options.build_dir; !database.empty())
    database = database_in(checkouts, version, database);
  return recipe;
}

ClassRecipe move_recipe(ClassRecipe recipe, const std::string& from, const std::string& to) {
  change_paths(recipe, [&](const std::string& path) {
    return path == from || path.starts_with(from + "/") ? to + path.substr(from.size()) : path;
  });
  return recipe;
}

}  // namespace heddle
