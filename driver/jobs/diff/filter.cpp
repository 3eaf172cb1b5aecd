#include "jobs/diff/filter.h"

#include <algorithm>
#include <vector>

#include "analysis/events.h"
#include "analysis/impact.h"
#include "classes/footprint.h"

namespace heddle {
namespace {

// Values between these are taken for addresses, which differ between the versions.
constexpr uint64_t kLeastAddress = uint64_t{1} << 22;
constexpr uint64_t kMostAddress = uint64_t{1} << 47;

bool holds_address(const Event& event) {
  return event.size >= 8 && event.value >= kLeastAddress && event.value < kMostAddress;
}

bool has_conflict(const Scenario& scenario, const Trace& trace) {
  if (trace.dropped > 0 || trace.threads.size() > scenario.threads.size() + 1) return true;
  std::vector<Footprint> earlier;
  for (size_t thread = 0; thread < scenario.threads.size(); ++thread) {
    const size_t others = earlier.size();
    for (size_t call = scenario.first_call_of(thread); call < scenario.first_call_of(thread + 1); ++call) {
      earlier.push_back(footprint_of(trace, static_cast<uint32_t>(call)));
      for (size_t other = 0; other < others; ++other) {
        if (interference(earlier[other], earlier.back()) != Interference::None) return true;
      }
    }
  }
  return false;
}

// What the threads do, in order, and with which values. The same for versions that do the same.
uint64_t digest_of(const SiteMatching& matching, Version version, const Trace& trace) {
  uint64_t hash = 0;
  for (const Event& event : trace.events) {
    if (event.thread == 0 || event.kind == EventKind::Compare) continue;
    const uint64_t value = is_memory_access(event.kind) && !holds_address(event) ? event.value : 0;
    hash = combine(combine(hash, matching.key(version, event.site)), static_cast<uint64_t>(event.kind));
    hash = combine(combine(hash, event.thread), value);
  }
  return hash;
}

// The paper's ISNEWVALUE: a value that the same instruction never had in the other version.
std::vector<uint64_t> values_of(const SiteMatching& matching, Version version, const Trace& trace) {
  std::vector<uint64_t> values;
  for (const Event& event : trace.events) {
    if (event.thread == 0 || !is_memory_access(event.kind) || holds_address(event)) continue;
    values.push_back(combine(matching.key(version, event.site), event.value));
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

bool is_impacted(const SiteMatching& matching, const Both<const Trace*>& traces) {
  if (values_of(matching, Version::Old, *traces[Version::Old]) !=
      values_of(matching, Version::New, *traces[Version::New])) {
    return true;
  }
  return std::ranges::any_of(kVersions, [&](Version known) {
    ImpactAnalysis analysis(matching, known);
    analysis.learn(*traces[known]);
    const Trace& judged = *traces[other_than(known)];
    const ImpactSet impact = analysis.impact_of(judged, false);
    for (size_t index = 0; index < judged.events.size(); ++index) {
      // With no thread of the class's own, what the main thread does is sequential.
      if (impact.events[index] && judged.events[index].thread != 0) return true;
    }
    return judged.dropped > 0;
  });
}

}  // namespace

Screening screen(const SiteMatching& matching, const Scenario& scenario, const Both<const Trace*>& traces) {
  Screening screening;
  bool conflicts = false;
  bool owns_threads = false;
  for (const Version version : kVersions) {
    const Trace& trace = *traces[version];
    screening.traces = combine(screening.traces, digest_of(matching, version, trace));
    conflicts = conflicts || has_conflict(scenario, trace);
    owns_threads |= trace.threads.size() > scenario.threads.size() + 1;
  }
  if (!conflicts) {
    screening.verdict = Filtered::NoConflict;
  } else if (!owns_threads && !is_impacted(matching, traces)) {
    screening.verdict = Filtered::NotImpacted;
  }
  return screening;
}

}  // namespace heddle
