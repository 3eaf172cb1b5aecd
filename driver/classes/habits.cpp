#include "classes/habits.h"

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

Habits::Habits(const ClassUnderTest& subject)
    : subject_(subject), habits_(subject.model().operations.size()) {
  const std::set<std::string> unseen = callees_without_sites(subject.sites());
  for (const uint32_t method : subject.model().methods()) {
    habits_[method].lacks_body = unseen.contains(subject.model().operations[method].qualified_name);
  }
}

void Habits::learn(const Probe& probe) {
  if (probe.result.status == CallStatus::Skipped) return;
  Habit& habit = habits_[probe.call.operation];
  if (probe.refused) return forbid(probe.call.operation, probe.message);
  ++habit.probes;
  if (!probe.is_usable()) {
    ++habit.failures;
    habit.trouble = probe.message;
  }
  habit.limits += probe.ending == Ending::LimitReached ? 1 : 0;
  habit.long_calls += probe.footprint.partial ? 1 : 0;
  habit.uncontrolled |= probe.ending == Ending::Uncontrolled;
  habit.blocks |= probe.ending == Ending::Blocked;
  habit.waits |= probe.footprint.waits;
  habit.splits |= probe.footprint.synchronisations > 1;
  habit.writes |= probe.footprint.writes();
  if (habit.lacks_body && !habit.seen_inside) {
    habit.seen_inside = std::ranges::any_of(probe.footprint.sites, [&](SiteId site) {
      return !is_harness_file(subject_.sites().site(site).file);
    });
  }
}

std::string Habits::objection(uint32_t operation) const {
  const Habit& habit = habits_[operation];
  if (!habit.forbidden.empty()) return habit.forbidden;
  if (habit.lacks_body && !habit.seen_inside && habit.probes > 0) {
    return "no access of it was seen; if it lies in a library, give its source file";
  }
  if (habit.uncontrolled) return concat("the scheduler cannot control it: ", habit.trouble);
  if (habit.probes > 0 && habit.failures == habit.probes) {
    return concat("every call of it failed even without other threads: ", habit.trouble);
  }
  return {};
}

bool Habits::is_worth_calling(uint32_t operation) const {
  const Habit& habit = habits_[operation];
  if (!habit.forbidden.empty()) return false;
  if (habit.uncontrolled || (habit.lacks_body && !habit.seen_inside && habit.probes > 0)) return false;
  return habit.limits < kLimitsForgiven || habit.limits < habit.probes / 2;
}

uint32_t Habits::weight(uint32_t operation) const {
  const Habit& habit = habits_[operation];
  if (!subject_.contract().may_overlap(operation) || !is_worth_calling(operation)) return 0;
  if (habit.failures > habit.probes / 2 || habit.is_long()) return 1;
  uint32_t weight = 2;
  for (const bool doubles :
       {habit.writes, habit.splits || habit.waits, subject_.model().operations[operation].takes_object}) {
    weight *= doubles ? 2 : 1;
  }
  return weight;
}

bool Habits::is_safe_observer(uint32_t operation) const {
  const Habit& habit = habits_[operation];
  const Promise& promise = subject_.contract().of(operation);
  return subject_.model().operations[operation].observes() && habit.probes > 0 && habit.failures == 0 &&
         !habit.blocks && !promise.setup_only &&
         subject_.model().operations[operation].protocol.phase == Phase::Any && !promise.approximate &&
         is_worth_calling(operation);
}

}  // namespace heddle
