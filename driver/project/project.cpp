#include "project/project.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <filesystem>

#include "compiler/command.h"
#include "config/rules.h"
#include "project/libraries.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostProjectFiles = 200'000;
constexpr const char* kDatabaseName = "compile_commands.json";

bool file_exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

bool is_build_folder(const fs::path& folder) {
  return file_exists(folder / "CMakeCache.txt") || file_exists(folder / "build.ninja");
}

// The names of the folders between the two.
Words folders_between(const std::string& top, const std::string& file) {
  return is_below(file, top)
             ? split(parent_folder(file).substr(std::min(top.size(), parent_folder(file).size())), '/')
             : Words();
}

// The headers and the sources, but not those of hidden folders, of builds or of Heddle's own output.
Words files_below(const std::string& top, const std::string& scratch) {
  Words files;
  std::error_code error;
  size_t seen = 0;
  for (fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    if (++seen > kMostProjectFiles)
      throw Error(concat(display_path(top), " has more than ", with_commas(kMostProjectFiles),
                         " files; name a folder in it"));
    const fs::path& path = entry->path();
    if (std::error_code ignored; entry->is_directory(ignored)) {
      if (path.filename().string().starts_with('.') || path == scratch || path.filename() == "heddle-out" ||
          is_build_folder(path))
        entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored) && (has_header_extension(path.native()) || is_source(path))) {
      files.push_back(path);
    }
  }
  if (error) throw Error(concat("cannot read ", display_path(top), ": ", error.message()));
  llvm::sort(files);
  return files;
}

// What holds the sources, and the include folders beside them.
std::string root_of(const CompileDatabase& database) {
  const std::string build = parent_folder(database.file());
  const bool is_apart =
      llvm::any_of(database.sources(), [&](const auto& one) { return !is_below(one.path, build); });
  std::string sources;
  for (const ProjectSource& source : database.sources()) {
    if (is_apart && is_below(source.path, build)) continue;
    sources = sources.empty() ? parent_folder(source.path) : common_folder(sources, source.path);
  }
  const std::string highest = file_exists(sources + "/.git") ? sources : parent_folder(sources);
  std::string root = sources;
  for (const ProjectSource& source : database.sources()) {
    for (const std::string& flag : source.flags) {
      if (flag.starts_with("-I/") && is_below(flag.substr(2), highest) &&
          !(is_apart && is_below(flag.substr(2), build)))
        root = common_folder(root, flag.substr(2));
    }
  }
  return highest == absolute_path(".") && is_below(build, highest) ? highest : root;
}

Words guessed_include_flags(const Project& project, const Words& files) {
  std::set<std::string> folders = {project.root};
  for (const std::string& file : files) {
    if (project.is_test(file)) continue;
    std::string folder = project.root;
    for (const std::string& name : folders_between(project.root, file)) {
      folder = absolute_path(name, folder);
      if (name == "include" || name == "inc" || name == "src") folders.insert(folder);
    }
  }
  Words flags;
  for (const std::string& folder : folders) flags.push_back("-I" + folder);
  // `#include "lib/queue.h"`, where lib is the folder that was named. It must not shadow a system header.
  flags.push_back("-idirafter" + parent_folder(project.root));
  return flags;
}

// Its paths are relative, so that a schedule which names it replays in another checkout.
std::string write_database(const Project& project, const Words& sources, Words flags,
                           const std::string& scratch) {
  const auto relative = [](const std::string& path, const std::string& start) {
    return fs::path(path).lexically_relative(start).string();
  };
  for (std::string& flag : flags) {
    const size_t path = flag.find('/');
    flag = flag.substr(0, path) + relative(flag.substr(path), project.root);
  }
  llvm::json::Array commands;
  for (const std::string& source : sources) {
    if (!llvm::json::isUTF8(source)) throw Error(concat("the name of ", printable(source), " is not UTF-8"));
    const std::string name = "./" + relative(source, project.root);
    commands.push_back(
        llvm::json::Object{{"directory", relative(project.root, scratch)},
                           {"file", name},
                           {"arguments", llvm::json::Array(Words{"cc"} + flags + Words{"-c", name})}});
  }
  const std::string file =
      absolute_path(concat("sources-", hex(stable_hash(project.root) % 0x1000000, 6), ".json"), scratch);
  const std::string text = llvm::formatv("{0:2}\n", llvm::json::Value(std::move(commands)));
  if (!file_exists(file) || read_file(file) != text) write_file(file, text);
  return file;
}

void add_guessed_build(Project& project, const Words& files, const std::string& scratch) {
  const Words includes = guessed_include_flags(project, files);
  Words sources;
  llvm::copy_if(files, std::back_inserter(sources), [](const std::string& file) { return is_source(file); });
  const bool is_header_only =
      llvm::all_of(sources, [&](const std::string& file) { return project.is_test(file); });
  if (is_header_only) {
    project.flags = includes + project.flags;
    for (const std::string& source : sources) project.sources.push_back({source, "", {}});
  } else {
    project.database = write_database(project, sources, includes, scratch);
    project.sources = CompileDatabase(project.database).sources();
  }
  Words folders;
  for (const std::string& flag : includes) {
    if (flag.starts_with("-I"))
      folders.push_back(flag.size() - 2 == absolute_path(".").size() ? "./" : display_path(flag.substr(2)));
  }
  project.notes.push_back(concat(
      "There is no compilation database, so these folders were taken as the include path: ", some_of(folders),
      ". Give -p BUILD-DIR, or further flags after --."));
}

}  // namespace

bool Project::is_test(const std::string& file) const {
  // Of a file's name only the ends count: `sample_buffer.h` is no sample, and `queue_test.cc` is a test.
  const Words words = words_of(fs::path(file).stem().string());
  const bool by_name =
      !words.empty() && (is_source(file) ? fits(Rule::TestFolder, words.back()) || words.front() == "test"
                                         : words.front().starts_with("test") && words.size() > 1);
  return by_name || llvm::any_of(folders_between(is_below(file, folder) ? folder : root, file),
                                 [](const std::string& name) { return fits(Rule::TestFolder, name); });
}

bool Project::is_subject(const std::string& file) const {
  const std::string build = parent_folder(database);
  const bool is_generated = !database.empty() && !is_below(folder, build) && is_below(file, build);
  return is_below(file, folder) && !is_generated && !is_test(file) &&
         llvm::none_of(folders_between(folder, file),
                       [](const std::string& name) { return fits(Rule::ForeignFolder, name); });
}

bool Project::is_internal(const std::string& file) const {
  const Words folders = folders_between(folder, file);
  return is_source(file) || (has_include_folder && !llvm::is_contained(folders, "include")) ||
         llvm::any_of(folders, [](const std::string& name) { return fits(Rule::InternalScope, name); });
}

Project open_project(const std::string& folder, const std::string& build_directory,
                     const std::vector<std::string>& flags, const std::string& scratch) {
  if (std::error_code error; !folder.empty() && !fs::is_directory(folder, error))
    throw Error(concat(folder, file_exists(folder) ? " is not a folder; for one header, use heddle check"
                                                   : ": no such folder"));
  Project project;
  project.flags = expand_response_files(flags);
  project.root = project.folder = absolute_path(folder.empty() ? "." : folder);
  std::string given = build_directory;
  for (const char* place : {".", "build"}) {
    const std::string file = absolute_path(concat(place, '/', kDatabaseName), project.folder);
    if (!given.empty() || !file_exists(file)) continue;
    given = file;
    project.notes.push_back(concat("The flags are those of ", display_path(file), '.'));
  }
  if (!given.empty()) {
    const CompileDatabase database(given);
    project.database = database.file();
    project.sources = database.sources();
    project.libraries = system_libraries(parent_folder(database.file()));
    const std::string root = root_of(database);
    project.root = folder.empty() ? root : common_folder(root, project.folder);
    if (folder.empty()) project.folder = root;
  }
  const Words files = files_below(project.folder, scratch);
  if (given.empty()) {
    if (files.empty())
      throw Error(concat("there is no C or C++ file in ", folder.empty() ? "this folder" : folder));
    add_guessed_build(project, files, scratch);
  }
  for (const std::string& file : files) {
    if (!has_header_extension(file) || !project.is_subject(file)) continue;
    project.headers.push_back(file);
    project.has_include_folder |= llvm::is_contained(folders_between(project.folder, file), "include");
  }
  return project;
}

}  // namespace heddle
