#include "frontend/compile_database.h"

#include <algorithm>
#include <filesystem>

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "frontend/clang_runner.h"
#include "frontend/lookups.h"
#include "frontend/symbols.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/MemoryBuffer.h"
#include "scenario/spelling.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// The project's compiler may be GCC, so only flags that Clang is known to share are kept. NDEBUG is left out,
// because assertions find faults.
bool changes_meaning(const std::string& flag) {
  static const Words kept = split(
      "-D* -U* -std=* -stdlib=* -march=* -mcx16 -msse* -mavx* -mbmi* -mpopcnt -fexceptions -fno-exceptions "
      "-frtti -fno-rtti "
      "-fchar8_t -fno-char8_t -fsigned-char -funsigned-char -fwrapv -fno-strict-aliasing -fms-extensions "
      "-faligned-new",
      ' ');
  return flag != "-DNDEBUG" &&
         std::ranges::any_of(kept, [&](const std::string& pattern) { return glob_matches(pattern, flag); });
}

ProjectSource project_source(const clang::tooling::CompileCommand& command) {
  const auto absolute = [&](const std::string& path) { return absolute_path(path, command.Directory); };
  ProjectSource source{absolute(command.Filename), "", {}};
  const Words& words = command.CommandLine;
  for (size_t i = 1; i < words.size(); ++i) {
    // The value of the flag, whether it is joined to it or follows it.
    const auto value = [&](const std::string& flag) {
      return words[i] == flag && i + 1 < words.size() ? words[++i] : words[i].substr(flag.size());
    };
    static const Words path_flags = {"-I", "-isystem", "-iquote", "-idirafter", "--sysroot="};
    const auto path_flag =
        std::ranges::find_if(path_flags, [&](const std::string& flag) { return words[i].starts_with(flag); });
    if (path_flag != path_flags.end()) {
      source.flags.push_back(*path_flag + absolute(value(*path_flag)));
    } else if (words[i] == "-o") {
      source.object = absolute(value("-o"));
    } else if (words[i] == "-include") {
      const std::string file = value("-include");
      // The project's precompiled header is for its own compiler and flags.
      if (file.find("cmake_pch") == std::string::npos && !file.starts_with('-')) {
        source.flags.push_back("-include" +
                               (std::filesystem::exists(absolute(file)) ? absolute(file) : file));
      }
    } else {
      const std::string two = words[i].substr(0, 2);
      const std::string flag = two == "-D" || two == "-U" ? two + value(two) : words[i];
      if (changes_meaning(flag)) source.flags.push_back(flag);
    }
  }
  return source;
}

std::string text_of(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  return buffer ? (*buffer)->getBuffer().str() : "";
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
  for (const std::string& file : database->getAllFiles()) {
    const auto commands = database->getCompileCommands(file);
    if (!commands.empty() && is_source(file) && seen.insert(file).second)
      sources_.push_back(project_source(commands.front()));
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
    return likeness(source, text_of(source.path).find(path.filename().string()) != std::string::npos);
  };
  const ProjectSource* best = &sources_.front();
  auto best_likeness = likeness_now(*best);
  for (const ProjectSource& source : sources_) {
    if (const auto own = likeness_now(source); own > best_likeness)
      std::tie(best, best_likeness) = std::pair(&source, own);
  }
  HeaderFlags chosen{best->flags, {best->path}};
  for (const ProjectSource& source : sources_) {
    if (source.flags != best->flags && likeness(source, true) >= best_likeness)
      chosen.rivals.insert(source.path);
  }
  return chosen;
}

std::vector<ProjectSource> CompileDatabase::sources_defining(const std::set<std::string>& symbols) const {
  std::set<Words> names;
  for (const std::string& symbol : symbols) names.insert(defining_names(symbol));
  std::vector<ProjectSource> found;
  for (const ProjectSource& source : sources_) {
    std::error_code error;
    const bool current = std::filesystem::last_write_time(source.object, error) >=
                         std::filesystem::last_write_time(source.path, error);
    const std::set<std::string> defined = current ? defined_symbols(source.object) : std::set<std::string>();
    const std::string text = defined.empty() ? text_of(source.path) : "";
    const auto in_text = [&](const Words& all) {
      return std::ranges::all_of(all, [&](const std::string& name) { return mentions(text, name); });
    };
    if (std::ranges::any_of(symbols, [&](const std::string& symbol) { return defined.contains(symbol); }) ||
        std::ranges::any_of(names, in_text)) {
      found.push_back(source);
    }
  }
  return found;
}

}  // namespace heddle
