// Finds a stress test's sites in the harness. A site's identity includes the calls that it was inlined
// through, so it differs wherever a method was inlined into its caller.
#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "explore/site_table.h"

namespace heddle {

class SiteBridge {
 public:
  // Keeps a reference to both.
  SiteBridge(const SiteTable& program, const SiteTable& harness);

  // For a PastStep: 0 unless there is exactly one.
  uint32_t place_of(SiteId site);
  std::vector<SiteIdentity> translate_points(const std::vector<SiteIdentity>& points);

 private:
  using Key = std::tuple<std::string_view, uint32_t, SiteKind, std::string_view>;

  static Key key_of(const Site& site) { return {site.function, site.line, site.kind, site.callee}; }
  const std::vector<SiteIdentity>& counterparts(SiteId site);

  const SiteTable& program_;
  const SiteTable& harness_;
  std::map<Key, std::vector<SiteId>> harness_sites_;
  std::map<SiteId, std::vector<SiteIdentity>> counterparts_;
};

}  // namespace heddle
