// The site tables of this process, and what the current request says about each site.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "heddle/abi/protocol.h"
#include "world/thread.h"

namespace heddle::rt {

inline constexpr size_t kMaxSites = size_t{1} << 26;

// Attention bits, by SiteId.
inline constinit uint8_t site_attention[kMaxSites] = {};

void start_sites();
SiteId register_sites(const SiteTableHeader* table);

// A record of zeros for kNoSite and for anything else that is not a site.
const SiteRecord& site_record(SiteId site);
const char* site_object(SiteId site);
// "file:line" of the outermost function that the site was inlined into.
std::string site_position(SiteId site);
inline uint32_t place_of(SiteId site) { return static_cast<uint32_t>(site_record(site).identity); }
// Never 0, which in a schedule would match any site.
inline uint32_t place_of_choice(SiteId site) { return site == kNoSite ? 1 : place_of(site); }

// Sets the bits that the plan asks for, also on sites that register later. The plan must stay alive
// until it is forgotten.
void apply_plan_to_sites(const Plan& plan);
void forget_plan_for_sites();
std::vector<std::string> copy_site_tables();
std::vector<SiteModule> modules_of_sites();

}  // namespace heddle::rt
