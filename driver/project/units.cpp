#include "project/units.h"

#include <algorithm>
#include <map>

#include "compiler/flags.h"
#include "frontend/cache.h"
#include "frontend/missing_includes.h"
#include "frontend/objects.h"
#include "frontend/project_flags.h"
#include "frontend/source_text.h"
#include "heddle/abi/wire.h"
#include "support/children.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr double kMostSecondsOfUnit = 600;

Words parse_command(const Words& flags, const std::string& file) {
  return clang_in_process() + preprocessor_flags() + flags +
         Words{"-w", "-Wno-everything", "-Qunused-arguments", "-fno-color-diagnostics", file};
}

// The likeliest first.
std::vector<Words> ways_to_parse(const UserFlags& flags, const std::string& file) {
  if (flags.is_c(file)) return {flags.for_c()};
  const Words cxx = flags.for_cxx() + Words{"-x", "c++"};
  std::vector<Words> ways = {cxx};
  if (!flags.names_cxx_standard()) ways.push_back(cxx + Words{"-std=gnu++20"});
  if (file.ends_with(".h")) ways.push_back(flags.for_c());
  return ways;
}

// With what the file leaves to its includer, as a harness would supply it.
UnitFacts read_with_needs(Words flags, const std::string& file, const std::string& root, Lookups& lookups) {
  for (;;) {
    UnitFacts unit = read_facts(parse_command(flags, file), root, lookups);
    Words more;
    if (const std::string folder = missing_include_folder(unit.error, file); !folder.empty())
      more.push_back("-I" + folder);
    for (const std::string& header : missing_standard_headers(unit.error))
      more.push_back("-include" + header);
    std::erase_if(more, [&](const std::string& flag) { return std::ranges::count(flags, flag) > 0; });
    if (more.empty()) return unit;
    flags = std::move(flags) + more;
  }
}

std::string first_error(const std::string& diagnostics) {
  for (const std::string_view line : lines_of(diagnostics)) {
    if (line.find("error: ") != std::string::npos) return std::string(line);
  }
  return "";
}

std::string encoded_facts(const Project& project, const ProjectSource& file) {
  limit_child_time(kMostSecondsOfUnit);
  Words flags = file.flags + project.flags;
  const std::string request =
      concat("facts\n", wire::encode(absolute_path("."), project.root, file.path, flags));
  if (std::optional<std::string> bytes = CacheEntry::find(request, CacheKind::Unit)) return std::move(*bytes);
  CacheEntry entry(request, CacheKind::Unit);
  remove_gcc_flags(flags);
  const std::string macro = is_source(file.path) ? "" : implementation_macro(source_text(file.path));
  if (!macro.empty()) flags.push_back("-D" + macro);
  Lookups lookups;
  std::optional<UnitFacts> best;
  for (const Words& way : ways_to_parse(UserFlags(flags), file.path)) {
    UnitFacts unit = read_with_needs(way, file.path, project.root, lookups);
    unit.error = first_error(unit.error);
    if (!best || unit.error.empty()) best = std::move(unit);
    if (best->error.empty()) break;
  }
  std::string bytes = wire::encode(best.value_or(UnitFacts()));
  entry.store(bytes, {std::move(lookups.read), std::move(lookups.missing)});
  return bytes;
}

}  // namespace

void read_units(const Project& project, const std::vector<ProjectSource>& files, size_t jobs,
                const std::function<void(const std::string&)>& progress,
                const std::function<void(const ProjectSource&, UnitFacts)>& take) {
  Children children;
  std::map<size_t, ChildResult> ended;
  for (size_t started = 0, taken = 0; taken < files.size();) {
    for (; started < files.size() && children.running() < jobs; ++started) {
      progress(files[started].path);
      children.start(started, [&] { return encoded_facts(project, files[started]); });
    }
    ChildResult result = children.wait();
    if (interrupted()) throw Error("interrupted while reading the project");
    ended[result.task] = std::move(result);
    for (; ended.contains(taken); ended.erase(taken++)) {
      const auto& [task, bytes, failure] = ended[taken];
      UnitFacts unit;
      if (!bytes || !wire::decode(*bytes, unit)) unit.error = concat(files[taken].path, ": ", failure);
      take(files[taken], std::move(unit));
    }
  }
}

}  // namespace heddle
