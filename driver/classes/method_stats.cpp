#include "classes/method_stats.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "explore/names.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint32_t kLimitsForgiven = 2;

// The functions that the harness itself calls, and in which no site lies.
std::set<std::string> callees_without_sites(const SiteTable& sites) {
  std::set<std::string_view> callees;
  std::set<std::string_view> functions;
  for (SiteId id = 1; id <= sites.size(); ++id) {
    const Site site = sites.site(id);
    functions.insert(site.function);
    if (!site.callee.empty() && site.file.ends_with(kHarnessFile)) callees.insert(site.callee);
  }
  std::set<std::string> names;
  for (const std::string_view callee : callees) {
    if (!functions.contains(callee)) names.insert(qualified_name(demangle(callee)));
  }
  return names;
}

}  // namespace

bool is_harness_file(std::string_view file) {
  return file.empty() || file.ends_with(kHarnessFile) || file.ends_with("harness_support.h");
}

MethodStatsTable::MethodStatsTable(const ClassUnderTest& subject)
    : subject_(subject), method_stats_(subject.model().operations.size()) {
  const std::set<std::string> unseen = callees_without_sites(subject.sites());
  for (const uint32_t method : subject.model().methods()) {
    method_stats_[method].lacks_body = unseen.contains(subject.model().operations[method].qualified_name);
  }
}

void MethodStatsTable::learn(const Probe& probe) {
  if (probe.result.status == CallStatus::Skipped) return;
  MethodStats& stats = method_stats_[probe.call.operation];
  if (probe.refused) return forbid(probe.call.operation, probe.message);
  ++stats.probes;
  if (!probe.is_usable()) {
    ++stats.failures;
    stats.trouble = probe.message;
  }
  stats.limits += probe.ending == Ending::LimitReached ? 1 : 0;
  stats.long_calls += probe.footprint.partial ? 1 : 0;
  stats.uncontrolled |= probe.ending == Ending::Uncontrolled;
  stats.blocks |= probe.ending == Ending::Blocked;
  stats.waits |= probe.footprint.waits;
  stats.splits |= probe.footprint.synchronisations > 1;
  stats.writes |= probe.footprint.writes();
  if (stats.lacks_body && !stats.seen_inside) {
    stats.seen_inside = std::ranges::any_of(probe.footprint.sites, [&](SiteId site) {
      return !is_harness_file(subject_.sites().site(site).file);
    });
  }
}

std::string MethodStatsTable::objection(uint32_t operation) const {
  const MethodStats& stats = method_stats_[operation];
  if (!stats.forbidden.empty()) return stats.forbidden;
  if (stats.lacks_body && !stats.seen_inside && stats.probes > 0) {
    return "no access of it was seen; if it lies in a library, give its source file";
  }
  if (stats.uncontrolled) return concat("the scheduler cannot control it: ", stats.trouble);
  if (stats.probes > 0 && stats.failures == stats.probes) {
    return concat("every call of it failed even without other threads: ", stats.trouble);
  }
  return {};
}

bool MethodStatsTable::is_worth_calling(uint32_t operation) const {
  const MethodStats& stats = method_stats_[operation];
  if (!stats.forbidden.empty()) return false;
  if (stats.uncontrolled || (stats.lacks_body && !stats.seen_inside && stats.probes > 0)) return false;
  return stats.limits < kLimitsForgiven || stats.limits < stats.probes / 2;
}

uint32_t MethodStatsTable::weight(uint32_t operation) const {
  const MethodStats& stats = method_stats_[operation];
  if (!subject_.contract().may_overlap(operation) || !is_worth_calling(operation)) return 0;
  if (stats.failures > stats.probes / 2 || stats.is_long()) return 1;
  uint32_t weight = 2;
  for (const bool doubles :
       {stats.writes, stats.splits || stats.waits, subject_.model().operations[operation].takes_object}) {
    weight *= doubles ? 2 : 1;
  }
  return weight;
}

bool MethodStatsTable::is_safe_observer(uint32_t operation) const {
  const MethodStats& stats = method_stats_[operation];
  const Promise& promise = subject_.contract().of(operation);
  return subject_.model().operations[operation].observes() && stats.probes > 0 && stats.failures == 0 &&
         !stats.blocks && !promise.setup_only &&
         subject_.model().operations[operation].protocol.phase == Phase::Any && !promise.approximate &&
         promise.observes && is_worth_calling(operation);
}

}  // namespace heddle
