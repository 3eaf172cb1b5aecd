#include "jobs/regress/unreached.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "analysis/site_kinds.h"
#include "explore/names.h"
#include "report/diagnose.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

struct FunctionSites {
  std::string_view file;
  // What it does itself, and on which lines: an inlined function of the user's counts as a call.
  std::map<std::pair<SiteKind, std::string>, std::set<uint32_t>> actions;
  uint32_t first_line = UINT32_MAX;
  bool has_unmatched_site = false;
  bool shows_in_coverage = false;
  bool ran = false;
};

// The user's functions, by stable_name.
std::map<std::string, FunctionSites> functions_of(const SiteMatching& matching, Version version,
                                                  const std::set<SiteId>& covered) {
  const SiteTable& sites = matching.sites(version);
  std::unordered_map<std::string_view, std::string> names;  // Empty for the library's.
  const auto name_of = [&](const RawFrame& raw) -> const std::string& {
    const auto [entry, is_new] = names.try_emplace(raw.function);
    if (is_new) {
      const Frame frame = {demangle(raw.function), std::string(raw.file)};
      if (origin_of(frame.function, frame.file) == Origin::User) entry->second = stable_name(frame);
    }
    return entry->second;
  };
  std::map<std::string, FunctionSites> functions;
  for (SiteId id = 1; id <= sites.size(); ++id) {
    const Site site = sites.site(id);
    std::pair<SiteKind, std::string> action = {site.kind, std::string(site.callee)};
    for (const RawFrame& frame : sites.raw_frames(id)) {
      const std::string& name = name_of(frame);
      if (name.empty()) continue;
      FunctionSites& function = functions[name];
      function.file = frame.file;
      function.first_line = std::min(function.first_line, frame.line);
      function.actions[action].insert(frame.line);
      function.has_unmatched_site |= !matching.is_matched(version, id);
      function.shows_in_coverage |= shows_in_coverage(site);
      function.ran |= covered.contains(id);
      action = {SiteKind::Call, std::string(frame.function)};
    }
  }
  return functions;
}

// A function also has unmatched sites if only its caller or its callee has changed.
bool is_edited(const FunctionSites& before, const FunctionSites& after) {
  return (before.has_unmatched_site || after.has_unmatched_site) &&
         !std::ranges::equal(before.actions, after.actions, [](const auto& one, const auto& other) {
           return one.first == other.first && one.second.size() == other.second.size();
         });
}

}  // namespace

std::vector<UntestedChange> unreached_changes(const SiteMatching& matching, const std::set<SiteId>& covered) {
  const std::map<std::string, FunctionSites> older = functions_of(matching, Version::Old, {});
  const std::map<std::string, FunctionSites> newer = functions_of(matching, Version::New, covered);
  std::set<std::string> edited;
  std::set<std::string_view> edited_files;
  for (const auto& [name, function] : newer) {
    if (!older.contains(name) || !is_edited(older.at(name), function)) continue;
    edited.insert(name);
    edited_files.insert(function.file);
  }
  std::vector<UntestedChange> changes;
  for (const auto& [name, function] : newer) {
    // A function that is new in another file is most often a template that the change has instantiated.
    const bool is_changed =
        older.contains(name) ? edited.contains(name) : edited_files.contains(function.file);
    if (!is_changed || function.ran || !function.shows_in_coverage) continue;
    const std::string place =
        concat(" (", display_path(std::string(function.file)), ':', function.first_line, ')');
    changes.push_back({name + (function.file.empty() ? "" : place), "no execution reached it"});
  }
  return changes;
}

}  // namespace heddle
