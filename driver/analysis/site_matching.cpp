#include "analysis/site_matching.h"

#include <deque>
#include <map>
#include <unordered_set>

#include "explore/names.h"
#include "support/text.h"

namespace heddle {
namespace {

// All that is left of a site when the signature of a function around it, or the number of a lambda, changes.
std::string likeness_of(const SiteTable& sites, SiteId id) {
  const Site site = sites.site(id);
  std::string text =
      concat(static_cast<int>(site.kind), " ", site.object, " ", unqualified_name(demangle(site.callee)));
  for (const Frame& frame : sites.frames(id)) text += " " + unqualified_name(frame.function);
  return text;
}

bool add_functions_of(const SiteTable& sites, SiteId site, std::set<std::string>& changed) {
  const Stack frames = sites.frames(site);
  bool grew = false;
  // An inlined library function has not changed because its caller has.
  for (size_t index = 0; index < frames.size(); ++index) {
    if (frames[index].origin == Origin::User || index + 1 == frames.size())
      grew |= changed.insert(frames[index].function).second;
  }
  return grew;
}

std::string outermost_function(const SiteTable& sites, SiteId site) {
  const Stack frames = sites.frames(site);
  return frames.empty() ? "" : frames.back().function;
}

}  // namespace

SiteMatching::SiteMatching(const SiteTable& older, const SiteTable& newer) : older_(older), newer_(newer) {
  std::unordered_set<SiteIdentity> in_new;
  for (SiteId site = 1; site <= newer.size(); ++site) in_new.insert(newer.site(site).identity);
  for (SiteId site = 1; site <= older.size(); ++site) {
    if (const SiteIdentity identity = older.site(site).identity; in_new.contains(identity))
      shared_.emplace(identity, site);
  }
  match_leftovers();
}

void SiteMatching::match_leftovers() {
  std::map<std::string, std::deque<SiteId>> waiting;
  std::unordered_set<SiteIdentity> seen;  // An inline function has its sites in every unit that uses it.
  for (SiteId site = 1; site <= older_.size(); ++site) {
    if (!is_matched(Version::Old, site) && seen.insert(older_.site(site).identity).second) {
      waiting[likeness_of(older_, site)].push_back(site);
    }
  }
  for (SiteId site = 1; site <= newer_.size() && !waiting.empty(); ++site) {
    if (is_matched(Version::New, site)) continue;
    const auto alike = waiting.find(likeness_of(newer_, site));
    if (alike == waiting.end()) continue;
    const SiteIdentity identity = older_.site(alike->second.front()).identity;
    renamed_.emplace(newer_.site(site).identity, identity);
    shared_.emplace(identity, alike->second.front());
    alike->second.pop_front();
    if (alike->second.empty()) waiting.erase(alike);
  }
}

SiteIdentity SiteMatching::in_old(SiteIdentity identity) const {
  const auto found = renamed_.find(identity);
  return found == renamed_.end() ? identity : found->second;
}

SiteIdentity SiteMatching::key(Version version, SiteId site) const {
  const SiteIdentity identity = sites(version).site(site).identity;
  return version == Version::Old ? identity : in_old(identity);
}

std::set<std::string> SiteMatching::changed_functions() const {
  std::set<std::string> changed;
  add_edited(Version::Old, changed);
  add_edited(Version::New, changed);
  add_reordered(changed);
  while (add_callers(Version::New, changed) || add_callers(Version::Old, changed)) {
  }
  std::erase_if(changed, [](const std::string& function) { return origin_of(function, "") != Origin::User; });
  return changed;
}

void SiteMatching::add_edited(Version version, std::set<std::string>& changed) const {
  for (SiteId site = 1; site <= sites(version).size(); ++site) {
    if (is_matched(version, site)) continue;
    // Library code that only one version instantiates counts through the new call that leads to it.
    const Stack frames = sites(version).frames(site);
    for (const Frame& frame : frames) {
      if (frame.origin == Origin::User) changed.insert(frame.function);
    }
  }
}

void SiteMatching::add_reordered(std::set<std::string>& changed) const {
  for (SiteId site = 2; site <= newer_.size(); ++site) {
    const auto first = shared_.find(key(Version::New, site - 1));
    const auto second = shared_.find(key(Version::New, site));
    if (first == shared_.end() || second == shared_.end() || first->second <= second->second) continue;
    if (outermost_function(newer_, site - 1) == outermost_function(newer_, site))
      add_functions_of(newer_, site, changed);
  }
}

// True if it added any.
bool SiteMatching::add_callers(Version version, std::set<std::string>& changed) const {
  const SiteTable& table = sites(version);
  std::unordered_map<std::string_view, std::string> callees;
  bool grew = false;
  for (SiteId site = 1; site <= table.size() && !changed.empty(); ++site) {
    const std::string_view callee = table.site(site).callee;
    if (callee.empty()) continue;
    const auto [name, fresh] = callees.try_emplace(callee);
    if (fresh) name->second = demangle(callee);
    if (changed.contains(name->second)) grew |= add_functions_of(table, site, changed);
  }
  return grew;
}

}  // namespace heddle
