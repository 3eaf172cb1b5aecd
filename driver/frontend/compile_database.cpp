#include "frontend/compile_database.h"

#include <algorithm>
#include <filesystem>

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "frontend/clang_runner.h"
#include "frontend/lookups.h"
#include "frontend/project_flags.h"
#include "frontend/source_text.h"
#include "frontend/symbol_hints.h"
#include "frontend/symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "scenario/spelling.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

ProjectSource project_source(const clang::tooling::CompileCommand& command) {
  ProjectFlags read = project_flags(command.CommandLine, command.Directory);
  return {absolute_path(command.Filename, command.Directory), std::move(read.object), std::move(read.flags),
          std::move(read.left_out)};
}

// Adds the project's files that `file` includes, directly or not.
void collect_includes(const std::string& file, const Words& flags, std::set<std::string>& seen) {
  if (file.empty() || !seen.insert(file).second) return;
  for (const IncludeLine& line : includes_in(source_text(file)))
    collect_includes(find_include(line, file, flags), flags, seen);
}

// The last two names in "lib::Queue<int>::push(int)", which a source that defines it must hold.
Words defining_names(const std::string& symbol) {
  const std::string full = llvm::demangle(symbol);
  std::string plain;
  int depth = 0;
  for (const char c : full.substr(0, std::min(full.find('('), full.find("::operator")))) {
    depth += c == '<' || c == '[' ? 1 : 0;
    if (depth == 0 && c != '~') plain += c == ' ' ? ':' : c;
    depth -= c == '>' || c == ']' ? 1 : 0;
  }
  const Words names = split(plain, ':');
  const size_t count = std::min<size_t>(names.size(), full.find(" for ") == std::string::npos ? 2 : 1);
  return {names.end() - static_cast<ptrdiff_t>(count), names.end()};
}

// A definition starts at the margin, and a call does not.
bool seems_to_define(const std::string& text, const Words& names) {
  return std::ranges::any_of(lines_of(text), [&](std::string_view line) {
    return !names.empty() && !line.empty() && llvm::isAlpha(line.front()) && !line.ends_with(");") &&
           line.find(names.back()) != std::string::npos;
  });
}

}  // namespace

CompileDatabase::CompileDatabase(const std::string& build_directory) : file_(absolute_path(build_directory)) {
  if (!std::filesystem::is_regular_file(file_)) file_ += "/compile_commands.json";
  if (!std::filesystem::is_regular_file(file_)) {
    throw Error(concat("there is no compile_commands.json in ", build_directory,
                       ". CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."));
  }
  std::string error;
  auto parsed = clang::tooling::JSONCompilationDatabase::loadFromFile(
      file_, error, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!parsed) throw Error(concat("cannot read ", display_path(file_), ": ", error));
  Lookups lookups;
  const auto database =
      clang::tooling::expandResponseFiles(std::move(parsed), recording_file_system(lookups));
  std::set<std::string> seen;
  for (clang::tooling::CompileCommand& command : database->getAllCompileCommands()) {
    // A relative one lets the database move with its project.
    command.Directory = absolute_path(command.Directory, parent_folder(file_));
    const std::string file = absolute_path(command.Filename, command.Directory);
    if (is_source(file) && seen.insert(file).second) sources_.push_back(project_source(command));
  }
  inputs_ = {file_};
  inputs_.merge(lookups.read);
  inputs_.merge(lookups.missing);
  if (sources_.empty()) throw Error(display_path(file_) + " lists no C or C++ source");
  std::ranges::sort(sources_, {}, &ProjectSource::path);
}

// Those of the source that is most like it: of the same name, including it, and nearest in the tree.
CompileDatabase::HeaderFlags CompileDatabase::flags_for(const std::string& header) const {
  const std::filesystem::path path(header);
  const auto likeness = [&](const ProjectSource& source, bool includes) {
    const auto shared = std::ranges::mismatch(source.path, header).in2 - header.begin();
    return std::tuple(includes, std::filesystem::path(source.path).stem() == path.stem(), shared);
  };
  const auto likeness_now = [&](const ProjectSource& source) {
    return likeness(source, source_text(source.path).find(path.filename().string()) != std::string::npos);
  };
  const ProjectSource* best = &sources_.front();
  auto best_likeness = likeness_now(*best);
  for (const ProjectSource& source : sources_) {
    if (const auto own = likeness_now(source); own > best_likeness)
      std::tie(best, best_likeness) = std::pair(&source, own);
  }
  HeaderFlags chosen{best->flags, {best->path}, best->left_out, UserFlags(best->flags).is_c(best->path)};
  std::erase(chosen.flags, kCompileAsCxx);
  for (const ProjectSource& source : sources_) {
    if (source.flags != best->flags && likeness(source, true) >= best_likeness)
      chosen.rivals.insert(source.path);
  }
  return chosen;
}

const ProjectSource* CompileDatabase::find(const std::string& path) const {
  const auto found = std::ranges::lower_bound(sources_, path, {}, &ProjectSource::path);
  return found != sources_.end() && found->path == path ? &*found : nullptr;
}

std::set<std::string> CompileDatabase::headers() const {
  std::set<std::string> files;
  for (const ProjectSource& source : sources_) collect_includes(source.path, source.flags, files);
  std::erase_if(files, is_source);
  return files;
}

std::vector<std::string> includes_up_to(const std::string& header, std::vector<ProjectSource> sources) {
  const auto own = std::ranges::find(sources, std::filesystem::path(header).stem(), [](const auto& source) {
    return std::filesystem::path(source.path).stem();
  });
  if (own != sources.end()) std::iter_swap(sources.begin(), own);
  std::set<std::string> seen;
  for (const ProjectSource& source : sources) {
    Words before;
    for (const IncludeLine& line : includes_in(source_text(source.path))) {
      const std::string path = find_include(line, source.path, source.flags);
      if (path == header && before.empty()) break;
      if (path == header) return before;
      // One under a condition may be for another system, unless it is Autoconf's.
      if (line.conditions > 0 && (path.empty() || !path.ends_with("config.h"))) continue;
      before.push_back(path.empty() ? line.name : path);
      collect_includes(path, source.flags, seen);
      if (seen.contains(header)) return before;
    }
  }
  return {};
}

std::vector<ProjectSource> CompileDatabase::sources_beside(const std::string& header) const {
  const std::filesystem::path path(header);
  std::vector<ProjectSource> including;
  std::ranges::copy_if(sources_, std::back_inserter(including), [&](const ProjectSource& source) {
    return source_text(source.path).find(path.filename().string()) != std::string::npos;
  });
  const auto is_namesake = [&](const ProjectSource& source) {
    return std::filesystem::path(source.path).stem().string().starts_with(path.stem().string());
  };
  if (std::ranges::any_of(including, is_namesake)) std::erase_if(including, std::not_fn(is_namesake));
  return including;
}

std::vector<ProjectSource> CompileDatabase::sources_defining(const std::set<std::string>& symbols,
                                                             Likelihood likelihood) const {
  if (likelihood == Likelihood::Indexed) {
    const std::set<std::string> paths = hinted_sources(file_, symbols);
    std::vector<ProjectSource> hinted;
    std::ranges::copy_if(sources_, std::back_inserter(hinted),
                         [&](const ProjectSource& source) { return paths.contains(source.path); });
    return hinted;
  }
  std::set<Words> names;
  for (const std::string& symbol : symbols) names.insert(defining_names(symbol));
  std::vector<ProjectSource> found;
  for (const ProjectSource& source : sources_) {
    std::error_code error;
    const bool current = std::filesystem::last_write_time(source.object, error) >=
                         std::filesystem::last_write_time(source.path, error);
    const std::set<std::string> defined = current ? defined_symbols(source.object) : std::set<std::string>();
    const std::string text = defined.empty() ? source_text(source.path) : "";
    const auto in_text = [&](const Words& all) {
      return std::ranges::all_of(all, [&](const std::string& name) { return mentions(text, name); }) &&
             (likelihood == Likelihood::Mentions || seems_to_define(text, all));
    };
    if (std::ranges::any_of(symbols, [&](const std::string& symbol) { return defined.contains(symbol); }) ||
        std::ranges::any_of(names, in_text)) {
      found.push_back(source);
    }
  }
  return found;
}

}  // namespace heddle
