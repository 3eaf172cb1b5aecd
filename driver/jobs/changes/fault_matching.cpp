#include "jobs/changes/fault_matching.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "explore/names.h"
#include "report/event_names.h"
#include "support/text.h"

namespace heddle {
namespace {

bool is_users(const Frame& frame) { return frame.origin == Origin::User; }

// The library's inner sites are the same whichever object they work on.
SiteId users_site(const std::vector<SiteId>& stack, const SiteTable& sites) {
  const auto found = std::ranges::find_if(
      stack, [&](SiteId site) { return std::ranges::any_of(sites.frames(site), is_users); });
  return found == stack.end() ? kNoSite : *found;
}

// "seen!=2" gives "!=2".
std::string without_identifiers(llvm::StringRef text) {
  std::string rest;
  while (!text.empty()) {
    const llvm::StringRef word = text.take_while(is_name_character);
    if (word.empty() || llvm::isDigit(word.front()) || word == "true" || word == "false")
      rest += word.empty() ? text.take_front() : word;
    text = text.drop_front(std::max<size_t>(word.size(), 1));
  }
  return rest;
}

}  // namespace

FaultMatching::FaultMatching(const SiteMatching& matching) : matching_(matching) {
  for (const Version version : {Version::Old, Version::New}) {
    const SiteTable& sites = matching.sites(version);
    Names& names = names_[static_cast<size_t>(version)];
    std::set<std::string_view> seen;
    for (SiteId site = 1; site <= sites.size(); ++site) {
      names.objects.insert(sites.site(site).object);
      for (const RawFrame& frame : sites.raw_frames(site)) {
        if (seen.insert(frame.function).second)
          names.functions.insert(stable_name({demangle(frame.function), std::string(frame.file)}));
      }
      if (!matching.is_matched(version, site)) names.edited.insert(sites.site(site).function);
    }
  }
}

bool FaultMatching::has_function(Version version, const std::string& name) const {
  return names(version).functions.contains(name);
}

bool FaultMatching::has_object(Version version, std::string_view object) const {
  return names(version).objects.contains(object);
}

BuildFault FaultMatching::in_both(Version version,
                                  const std::function<Fault(const OwnCode&)>& diagnose) const {
  BuildFault found = {diagnose(nullptr), diagnose([&](const Frame& frame) {
                        return is_users(frame) && has_function(other_than(version), stable_name(frame));
                      })};
  found.lies_in_own_code = found.in_common_code != diagnose(is_users);
  return found;
}

BuildFault FaultMatching::failure(Version version, const Outcome& outcome, const SiteTable& sites) const {
  BuildFault found = in_both(version, [&](const OwnCode& own) { return failure_fault(outcome, sites, own); });
  // The text of an assertion changes with the names in it. But a check that is added takes the next one's
  // key.
  const SiteId site = outcome.ending == Ending::Assertion ? users_site(outcome.stack, sites) : kNoSite;
  if (site != kNoSite && site <= matching_.sites(version).size() &&
      !names(version).edited.contains(sites.site(site).function))
    found.instructions = {matching_.key(version, site)};
  return found;
}

BuildFault FaultMatching::race(Version version, const Race& race, const SiteTable& sites) const {
  BuildFault found = in_both(version, [&](const OwnCode& own) { return race_fault(race, sites, own); });
  for (const RaceAccess* access : {&race.earlier, &race.later})
    found.instructions.push_back(matching_.key(version, users_site(access_stack(*access), sites)));
  std::ranges::sort(found.instructions);
  if (found.instructions.front() == 0) found.instructions.clear();
  const Place earlier = place_of(access_stack(race.earlier), sites);
  const Place later = place_of(access_stack(race.later), sites);
  if (!has_object(other_than(version), earlier.object) && !has_object(other_than(version), later.object)) {
    found.racing_functions = {stable_name(earlier.frame), stable_name(later.frame)};
    std::ranges::sort(found.racing_functions);
  }
  return found;
}

BuildFault FaultMatching::hang(Version version, FindingKind kind, const Trace& trace,
                               const SiteTable& sites) const {
  return in_both(version, [&](const OwnCode& own) { return hang_fault(kind, trace, sites, own); });
}

bool accounts_for(const BuildFault& known, const BuildFault& other) {
  if (known.fault.kind != other.fault.kind) return false;
  if (known.fault.includes(other.fault)) return true;
  if ((known.lies_in_own_code || other.lies_in_own_code) &&
      known.in_common_code.includes(other.in_common_code))
    return true;
  if (!known.racing_functions.empty() && known.racing_functions == other.racing_functions) return true;
  return !known.instructions.empty() && known.instructions == other.instructions &&
         without_identifiers(known.fault.manner) == without_identifiers(other.fault.manner);
}

}  // namespace heddle
