#include "jobs/diff/written_code.h"

#include <llvm/ADT/SetVector.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "explore/names.h"
#include "frontend/cache.h"
#include "frontend/clang_runner.h"
#include "frontend/compile_database.h"
#include "heddle/abi/wire.h"
#include "scenario/spelling.h"
#include "support/files.h"
#include "support/interrupt.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

using FlagsBySource = std::map<std::string, Words>;

bool may_name(const std::string& callee, const std::string& function) {
  return concat("::", function).ends_with("::" + callee);
}

std::vector<Definitions> read_harness(const Harness& harness, const std::string& root) {
  const std::string cached = concat(harness.program, ".definitions-", hex(stable_hash(root)));
  std::vector<Definitions> units;
  if (const auto bytes = read_cached(cached); bytes && wire::decode(*bytes, units)) return units;
  units.clear();
  for (const std::string& source : Words{harness.source} + harness.sources)
    units.push_back(read_definitions(source, harness.flags, root));
  write_cached(cached, wire::encode(units));
  return units;
}

// Those of the compilation database, or else those in the version's folder.
FlagsBySource project_sources(const Versions& versions, Version version) {
  const ClassUnderTest& subject = versions[version];
  FlagsBySource sources;
  if (!versions.database(version).empty()) {
    const CompileDatabase database(versions.database(version));
    for (const ProjectSource& source : database.sources())
      sources[source.path] = subject.harness().flags + source.flags;
    return sources;
  }
  const Words elsewhere = {versions.checkouts()[other_than(version)].root,
                           absolute_path(subject.options().out)};
  std::error_code error;
  for (fs::recursive_directory_iterator entry(versions.checkouts()[version].folder,
                                              fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    const std::string path = entry->path();
    if (file_name(path).starts_with('.') || std::ranges::count(elsewhere, path) > 0) {
      entry.disable_recursion_pending();
    } else if (std::error_code broken; is_source(path) && entry->is_regular_file(broken)) {
      sources[path] = subject.harness().flags;
    }
  }
  return sources;
}

// An unchanged source matters only for the headers that it includes, so it must look like the definition.
bool may_define(const std::string& text, const std::string& name, bool is_changed) {
  const Words parts = split(name, ':');
  if (is_changed) return mentions(text, parts.back().starts_with("operator") ? "operator" : parts.back());
  return parts.size() > 1 && mentions(text, concat(parts[parts.size() - 2], "::", parts.back()));
}

}  // namespace

WrittenCode::WrittenCode(const Versions& versions) : versions_(versions) {
  Both<std::vector<Definitions>> units;
  for_each_version([&](Version version) {
    units[version] = read_harness(versions[version].harness(), versions.checkouts()[version].root);
  });
  for (const Version version : kVersions) {
    for (Definitions& unit : units[version]) add(version, std::move(unit), true);
  }
  read_unlinked_sources();
  for (const Version version : kVersions) {
    std::set<std::pair<std::string, uint64_t>> others;
    for (const WrittenFunction& other : functions_[other_than(version)])
      others.emplace(other.name, other.hash);
    for (WrittenFunction& function : functions_[version])
      function.is_changed = !others.contains({function.name, function.hash});
  }
}

void WrittenCode::add(Version version, Definitions definitions, bool is_linked) {
  if (is_linked) files_[version].insert(definitions.files.begin(), definitions.files.end());
  // Each source has the functions of the headers again.
  std::set<std::tuple<std::string, std::string, uint32_t>> known;
  for (const WrittenFunction& function : functions_[version])
    known.emplace(function.name, function.source.file, function.source.first_line);
  for (Definition& definition : definitions.functions) {
    definition.name = qualified_name(definition.name);
    const SourceRange& source = definition.source;
    if (origin_of("", source.file) != Origin::User ||
        known.contains({definition.name, source.file, source.first_line}))
      continue;
    for (std::string& callee : definition.callees) callee = qualified_name(callee);
    if (definition.hash == 0) {
      if (version == Version::New) declared_.push_back({std::move(definition)});
      continue;
    }
    if (version == Version::New)
      by_own_name_.emplace(unqualified_name(definition.name), functions_[version].size());
    functions_[version].push_back({std::move(definition), is_linked});
  }
}

bool WrittenCode::belongs_to_class(const std::string& name) const {
  const ClassModel& model = versions_[Version::New].model();
  const auto owns = [&](const std::string& scope) { return name.starts_with(qualified_name(scope) + "::"); };
  if (owns(model.qualified_name) || std::ranges::any_of(model.bases, owns)) return true;
  const size_t colons = model.qualified_name.rfind("::");
  const std::string scope = colons == std::string::npos ? "" : model.qualified_name.substr(0, colons + 2);
  return std::ranges::count(model.operations, name, &Operation::qualified_name) > 0 ||
         std::ranges::any_of(model.skipped,
                             [&](const UncalledMethod& method) { return name == scope + method.name; });
}

std::vector<const WrittenFunction*> WrittenCode::reach_of(const WrittenFunction& function) const {
  llvm::SetVector<const WrittenFunction*> reached;
  reached.insert(&function);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const std::string& callee : reached[next]->callees) {
      for (auto [entry, end] = by_own_name_.equal_range(unqualified_name(callee)); entry != end; ++entry) {
        const WrittenFunction& candidate = functions_[Version::New][entry->second];
        if (may_name(callee, candidate.name)) reached.insert(&candidate);
      }
    }
  }
  return {reached.begin(), reached.end()};
}

// The functions that the class has or may call, and whose bodies have not been read.
std::set<std::string> WrittenCode::undefined_names() const {
  std::set<std::pair<std::string, uint64_t>> defined;
  std::set<std::string> callees;
  for (const WrittenFunction& function : functions_[Version::New]) {
    defined.emplace(function.name, function.parameters);
    if (!belongs_to_class(function.name)) continue;
    for (const WrittenFunction* reached : reach_of(function))
      callees.insert(reached->callees.begin(), reached->callees.end());
  }
  std::set<std::string> names;
  for (const WrittenFunction& function : declared_) {
    if (!defined.contains({function.name, function.parameters}) &&
        (belongs_to_class(function.name) || callees.contains(function.name)))
      names.insert(function.name);
  }
  return names;
}

void WrittenCode::read_unlinked_sources() {
  std::set<std::string> wanted = undefined_names();
  if (wanted.empty()) return;
  FlagsBySource unread = project_sources(versions_, Version::New);
  FlagsBySource old_sources = project_sources(versions_, Version::Old);
  for (const std::string& source : versions_[Version::New].harness().sources) unread.erase(source);
  for (auto source = unread.begin(); source != unread.end() && !wanted.empty() && !interrupted();) {
    const std::string& path = source->first;
    const std::string before = counterpart(versions_.checkouts(), Version::Old, path).value_or(path);
    const bool is_changed = !have_same_bytes(before, path);
    const std::string text = fs::exists(path) ? read_file(path) : "";
    if (std::ranges::none_of(wanted, [&](const auto& name) { return may_define(text, name, is_changed); })) {
      ++source;
      continue;
    }
    const Both<std::string> paths = {{before, path}};
    const Both<Words> flags = {
        {old_sources.contains(before) ? old_sources[before] : versions_[Version::Old].harness().flags,
         source->second}};
    Both<Definitions> read;
    for_each_version([&](Version version) {
      if (fs::exists(paths[version]))
        read[version] = read_definitions(paths[version], flags[version], versions_.checkouts()[version].root);
    });
    const auto is_defined_here = [&](const std::string& name) { return may_define(text, name, false); };
    if (is_changed && read[Version::New].has_errors && std::ranges::any_of(wanted, is_defined_here))
      unreadable_.push_back(path);
    for (const Version version : kVersions) add(version, std::move(read[version]), false);
    unread.erase(source);
    // What it calls may be defined by a source that has been passed over.
    wanted = undefined_names();
    source = unread.begin();
  }
}

bool have_same_bytes(const std::string& one, const std::string& other) {
  return fs::is_regular_file(one) && fs::is_regular_file(other) && read_file(one) == read_file(other);
}

}  // namespace heddle
