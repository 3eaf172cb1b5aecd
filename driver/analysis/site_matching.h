// Which instructions of two versions of a program are the same, and which functions have changed. Neither
// depends on lines, paths, local names or the order of functions.
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "explore/site_table.h"

namespace heddle {

enum class Version : uint8_t { Old, New };

inline Version other_than(Version version) { return version == Version::Old ? Version::New : Version::Old; }

class SiteMatching {
 public:
  // Keeps references.
  SiteMatching(const SiteTable& older, const SiteTable& newer);

  const SiteTable& sites(Version version) const { return version == Version::Old ? older_ : newer_; }

  // Equal for two sites, of either version, if and only if they are the same instruction. It is the identity
  // that the old version has for it, if it has one.
  SiteIdentity key(Version version, SiteId site) const;
  // What the old version calls an identity of the new one.
  SiteIdentity in_old(SiteIdentity identity) const;
  // Whether the other version has this instruction too.
  bool is_matched(Version version, SiteId site) const { return shared_.contains(key(version, site)); }

  // The user's functions, demangled as in Frame::function, in which accesses, locks or calls were added,
  // removed or reordered, and all that call or inline those. A changed constant or operator leaves no trace
  // in sites.
  std::set<std::string> changed_functions() const;

 private:
  void match_leftovers();
  void add_edited(Version version, std::set<std::string>& changed) const;
  void add_reordered(std::set<std::string>& changed) const;
  bool add_callers(Version version, std::set<std::string>& changed) const;

  const SiteTable& older_;
  const SiteTable& newer_;
  std::unordered_map<SiteIdentity, SiteId> shared_;         // By key: a site of the old version.
  std::unordered_map<SiteIdentity, SiteIdentity> renamed_;  // From new to old, where they differ.
};

}  // namespace heddle
