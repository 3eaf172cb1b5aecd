#include "jobs/regress/atomicity.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "explore/names.h"
#include "report/describe.h"
#include "report/event_names.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kPatternDetail = "pattern";
constexpr int kHexadecimal = 16;

std::array<EventIndex, 4> members_of(const AccessPattern& pattern) {
  return {pattern.first, pattern.after_first, pattern.before_second, pattern.second};
}

std::string variable_at(EventIndex event, const Recording& recording) {
  const std::string object =
      place_of(stack_of(recording.events[event], recording.trace), recording.sites).object;
  return object.empty() ? "memory" : object;
}

std::string deed_at(EventIndex event, const Recording& recording) {
  return concat(modifies(recording.events[event].kind) ? "writes " : "reads ", variable_at(event, recording));
}

bool changes_value(EventIndex write, const Recording& recording) {
  const Event& event = recording.events[write];
  if (!modifies(event.kind)) return false;
  const std::span<const EventIndex> events = recording.locations.events_at(recording.locations.of(write));
  const auto at = std::ranges::lower_bound(events, write);
  return at == events.begin() || event.size > sizeof event.value ||
         recording.events[*std::prev(at)].value != event.value;
}

bool has_effect(const AccessPattern& pattern, const Recording& recording) {
  const bool remote_writes = modifies(recording.events[pattern.after_first].kind);
  return remote_writes ? changes_value(pattern.after_first, recording) ||
                             changes_value(pattern.before_second, recording)
                       : changes_value(pattern.second, recording);
}

}  // namespace

bool is_violation(const AccessPattern& pattern, const Recording& recording) {
  if (recording.units.name(pattern.first).empty() || recording.units.name(pattern.after_first).empty())
    return false;
  const auto kind = [&](EventIndex event) { return recording.events[event].kind; };
  const std::array<EventIndex, 4> members = members_of(pattern);
  if (!std::ranges::all_of(members, is_memory_access, kind)) return false;
  for (const EventIndex own : {pattern.first, pattern.second}) {
    if (recording.sites.site(recording.events[own].site).kind == SiteKind::AtomicUpdate) return false;
  }
  if (pattern.after_first == pattern.before_second) return true;
  // Separate atomics outside any lock promise no consistency between them.
  const auto is_free_atomic = [&](EventIndex event) {
    return !is_plain_access(kind(event)) && recording.locks.held(event).empty();
  };
  return modifies(kind(pattern.first)) == modifies(kind(pattern.second)) &&
         modifies(kind(pattern.after_first)) == modifies(kind(pattern.before_second)) &&
         !std::ranges::all_of(members, is_free_atomic);
}

Violation violation_of(const AccessPattern& pattern, const Recording& recording, const SiteMatching& matching,
                       Version version) {
  const auto access = [&](EventIndex index) {
    const Event& event = recording.events[index];
    return Violation::Access{modifies(event.kind), variable_at(index, recording),
                             matching.key(version, event.site)};
  };
  return {recording.units.name(pattern.first), {access(pattern.first), access(pattern.second)}};
}

bool is_same_violation(const Violation& older, const Violation& newer, const FaultMatching& names) {
  const bool same_unit = older.unit == newer.unit || (!names.has_function(Version::New, older.unit) &&
                                                      !names.has_function(Version::Old, newer.unit));
  const auto is_same = [&](size_t index) {
    const Violation::Access& before = older.accesses[index];
    const Violation::Access& after = newer.accesses[index];
    const bool renamed =
        !names.has_object(Version::New, before.variable) && !names.has_object(Version::Old, after.variable);
    return before.writes == after.writes &&
           (before.variable == after.variable || before.instruction == after.instruction || renamed);
  };
  // Where a unit could be interrupted before, any variable that it gains on either side makes more patterns.
  const bool spans_variables = newer.accesses[0].variable != newer.accesses[1].variable;
  return same_unit && (spans_variables ? is_same(0) || is_same(1) : is_same(0) && is_same(1));
}

std::optional<Finding> describe_violation(const ExecutionPtr& execution, const PatternSites& sites) {
  const Recording recording(execution->trace, *execution->sites);
  const std::optional<AccessPattern> found = find_occurrence(recording, sites);
  if (!found || !has_effect(*found, recording)) return std::nullopt;
  const std::string& own = recording.units.name(found->first);
  const std::string& other = recording.units.name(found->after_first);
  const auto stack_at = [&](EventIndex event) {
    return recording.sites.frames(stack_of(recording.events[event], recording.trace));
  };
  const auto label = [&](EventIndex event) {
    return concat(EventNames(*execution).thread(recording.events[event].thread), " ",
                  deed_at(event, recording));
  };

  Finding finding = describe(FindingKind::Atomicity, concat(own, " is no longer atomic"), execution,
                             {unqualified_name(own), unqualified_name(other)});
  finding.variable = variable_at(found->second, recording);
  set_fault(finding, {.kind = FindingKind::Atomicity, .places = {own}, .variable = finding.variable});
  finding.stack = stack_at(found->second);
  finding.stack_label = label(found->second);
  finding.other_stacks = {{"earlier, " + label(found->first), stack_at(found->first)},
                          {"in between, " + label(found->before_second), stack_at(found->before_second)}};
  std::vector<std::string> words;
  for (size_t index = 0; index < sites.size(); ++index) {
    finding.key_events.push_back(members_of(*found)[index]);
    words.push_back(hex(sites[index]));
  }
  finding.schedule.details[kPatternDetail] = join(words, " ");
  finding.explanation = {
      concat(own, " ", deed_at(found->first, recording), " and then ", deed_at(found->second, recording),
             ", and ", other, " came between. No order of the two calls gives that, and the old build ",
             "did not allow it. Nothing failed here; if it is intended, suppress ", finding.id, ".")};
  return finding;
}

std::optional<Finding> describe_violation(const ExecutionPtr& execution, const Schedule& schedule) {
  const auto stored = schedule.details.find(kPatternDetail);
  const std::vector<std::string> words = split(stored == schedule.details.end() ? "" : stored->second, ' ');
  PatternSites sites{};
  for (size_t index = 0; index < sites.size(); ++index) {
    if (words.size() != sites.size() ||
        llvm::StringRef(words[index]).getAsInteger(kHexadecimal, sites[index])) {
      throw Error("the schedule of an atomicity finding needs `pattern`: four hexadecimal numbers");
    }
  }
  return describe_violation(execution, sites);
}

}  // namespace heddle
