#include "classes/lift/site_bridge.h"

#include <algorithm>
#include <set>

#include "heddle/abi/protocol.h"

namespace heddle {

SiteBridge::SiteBridge(const SiteTable& program, const SiteTable& harness)
    : program_(program), harness_(harness) {
  for (SiteId id = 1; id <= harness.size(); ++id) harness_sites_[key_of(harness.site(id))].push_back(id);
}

// Those that share the most frames with it, from the innermost outwards.
const std::vector<SiteIdentity>& SiteBridge::counterparts(SiteId site) {
  const auto [entry, is_new] = counterparts_.try_emplace(site);
  std::vector<SiteIdentity>& found = entry->second;
  if (!is_new) return found;
  const Site wanted = program_.site(site);
  const std::vector<RawFrame> frames = program_.raw_frames(site);
  const auto same_frame = [](const RawFrame& one, const RawFrame& other) {
    return one.function == other.function && one.line == other.line;
  };
  ptrdiff_t most = 0;
  for (const SiteId candidate : harness_sites_[key_of(wanted)]) {
    const SiteIdentity identity = harness_.site(candidate).identity;
    if (identity == wanted.identity) return found = {identity};
    const std::vector<RawFrame> other = harness_.raw_frames(candidate);
    const ptrdiff_t shared = std::ranges::mismatch(frames, other, same_frame).in1 - frames.begin();
    if (shared > most) found.clear();
    most = std::max(most, shared);
    if (shared == most && std::ranges::count(found, identity) == 0) found.push_back(identity);
  }
  return found;
}

uint32_t SiteBridge::place_of(SiteId site) {
  const std::vector<SiteIdentity>& found = counterparts(site);
  return found.size() == 1 ? static_cast<uint32_t>(found.front()) : 0;
}

std::vector<SiteIdentity> SiteBridge::translate_points(const std::vector<SiteIdentity>& points) {
  const std::set<SiteIdentity> wanted(points.begin(), points.end());
  std::vector<SiteIdentity> translated;
  if (wanted.contains(kUnlockPoint)) translated.push_back(kUnlockPoint);
  for (SiteId id = 1; id <= program_.size(); ++id) {
    if (wanted.contains(program_.site(id).identity))
      std::ranges::copy(counterparts(id), back_inserter(translated));
  }
  return translated;
}

}  // namespace heddle
