#include "world/findings.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "world/recorder.h"

namespace heddle::rt {
namespace {

constexpr size_t kMaxRaces = 2000;

RaceAccess describe_access(const SiteAccess& access) {
  return {access.site, access.thread, access.writes(), access.is_atomic, -1, {access.site}};
}

}  // namespace

void Findings::adopt(const Findings& setup) {
  coverage_.adopt(setup.coverage_);
  race_ids_ = setup.race_ids_;
  race_last_seen_ = setup.race_last_seen_;
  points_ = setup.points_;
  response_.races = setup.response_.races;
  response_.new_points = setup.response_.new_points;
  response_.ignored_accesses = setup.response_.ignored_accesses;
}

void Findings::want_point(SiteIdentity identity) {
  if (points_.insert(identity).is_new) response_.new_points.push_back(identity);
}

void Findings::add_race(const SiteAccess& earlier, const SiteAccess& later, uintptr_t address) {
  const auto [low, high] = std::minmax(earlier.site, later.site);
  const uint64_t pair = uint64_t{high} << 32 | low;
  if (response_.races.size() == kMaxRaces && race_ids_.find(pair) == IndexMap::kAbsent) return;
  const auto [index, is_new] = race_ids_.insert(pair);
  if (!is_new) {
    response_.races[index].count +=
        std::exchange(race_last_seen_[index], response_.executions) != response_.executions;
    return;
  }

  run.new_race_step = run.steps;
  Race race{describe_access(earlier), describe_access(later), address, 1, response_.executions, {}, {}};
  const std::span<const SiteId> stack = stack_of(self(), later.site);
  race.later.stack.assign(stack.begin(), stack.end());
  race.later.call = self().call;
  if (settings.recorder != nullptr) {
    race.later.event = settings.recorder->last_index();
    // The use of a lock is checked just before its event.
    if (is_use_of_lock(later) && race.later.event != UINT64_MAX) ++race.later.event;
    settings.recorder->describe(earlier, address, race.earlier);
    // The dynamic linker has no name for the executable.
    if (const char* library = settings.recorder->library_between(race.earlier))
      race.library = *library != '\0' ? library : program_invocation_name;
  }
  response_.races.push_back(std::move(race));
  race_last_seen_.push_back(response_.executions);
}

}  // namespace heddle::rt
