#include "jobs/regress/selection.h"

#include <algorithm>
#include <utility>

#include "analysis/predict.h"
#include "explore/names.h"

namespace heddle {
namespace {

constexpr size_t kRecordings = 3;
constexpr uint64_t kMostTracedEvents = 8'000'000;
constexpr size_t kEventsOfALongTrace = 200'000;  // One such recording is enough.
constexpr size_t kPatternsOfARecording = 48;
constexpr size_t kOthersOfARecording = 16;
constexpr uint64_t kExecutionsOfAGoal = 3;
// Analysing a trace cannot be stopped, so its length follows the time that there is.
constexpr double kTracedEventsOfASecond = 250'000;

double search_seconds(const Explorer& explorer) { return explorer.budget().stats().search_seconds; }

}  // namespace

InterleavingSelection::InterleavingSelection(Explorer& explorer, ProgramSearch& search, OldBuild& old,
                                             const FaultMatching& faults, Reporter& reporter,
                                             bool uses_impact)
    : explorer_(explorer),
      search_(search),
      old_(old),
      faults_(faults),
      matching_(faults.sites()),
      reporter_(reporter),
      uses_impact_(uses_impact),
      impact_(matching_),
      trace_limit_(static_cast<uint64_t>(std::min<double>(
          kMostTracedEvents, kTracedEventsOfASecond * std::max(1.0, explorer.budget().seconds_left())))) {
  for (const std::string& function : matching_.changed_functions()) changed_.insert(qualified_name(function));
}

void InterleavingSelection::run() {
  record_old();
  for (size_t round = 0; round < old_recordings_.size() && (round == 0 || !should_stop()); ++round)
    select(round);
  counts_.is_partial = has_gap_ || explorer_.budget().exhausted();
}

// One finding is enough for a unit of work. But one that the user has accepted must not hide the next.
void InterleavingSelection::report_violations() {
  std::set<std::string> reported;
  for (const bool old : {false, true}) {
    for (auto& [violation, found] : violations_) {
      auto& [finding, is_old] = found;
      if (is_old != old || reported.contains(violation.unit)) continue;
      if (is_old) reporter_.add_other(finding, kAlreadyThere);
      if (is_old || reporter_.add(finding)) reported.insert(violation.unit);
    }
  }
}

bool InterleavingSelection::should_stop() const {
  return reporter_.should_stop() || explorer_.budget().exhausted();
}

Request InterleavingSelection::recording(size_t round) const {
  Request request = recording_request({search_.plan(), {}, {}}, round == 0);
  request.plan.seed = explorer_.plan(round).seed;
  request.plan.trace_limit = trace_limit_;
  request.plan.event_limit = 2 * trace_limit_;
  return request;
}

void InterleavingSelection::record_old() {
  for (size_t round = 0; round < kRecordings; ++round) {
    const Trace trace = old_.record(old_recordings_.emplace_back(recording(round)));
    const double start = search_seconds(explorer_);
    impact_.learn(trace);
    if (round == 0) counts_.impact_seconds = search_seconds(explorer_) - start;
    if (trace.events.size() > kEventsOfALongTrace) break;
  }
}

Response InterleavingSelection::execute(const Request& request) {
  Response response = explorer_.run(request);
  // The limit of a recording says nothing of the program.
  if (std::ranges::count(response.outcomes, Ending::LimitReached, &Outcome::ending) == 0)
    search_.learn(request, response);
  return response;
}

ImpactSet InterleavingSelection::find_impact(const Trace& trace) {
  const double start = search_seconds(explorer_);
  ImpactSet impact = impact_.impact_of(trace);
  if (counts_.trace_events == 0) {
    counts_.impact_seconds += search_seconds(explorer_) - start;
    counts_.trace_events = trace.events.size();
    counts_.accesses = impact.accesses;
    counts_.new_accesses = impact.new_accesses;
    counts_.altered_accesses = impact.altered_accesses;
  }
  if (!uses_impact_) return {};
  std::vector<SiteIdentity> sites;
  sites.reserve(impact.sites.size());
  for (const SiteId site : impact.sites) sites.push_back(explorer_.sites().site(site).identity);
  add_points(search_.plan().focus, sites);
  return impact;
}

// Records again if the goals need scheduling points that the first recording lacked.
void InterleavingSelection::select(size_t round) {
  for (bool last_try = false;; last_try = true) {
    const Request request = recording(round);
    const Trace trace = execute(request).trace;
    has_gap_ |= trace.dropped > 0;
    const ImpactSet impact = find_impact(trace);
    if (uses_impact_ && impact.sites.empty()) return;
    const Recording recorded(trace, explorer_.sites());
    PatternSearch found = find_patterns(recorded, impact.events);
    if (round == 0) counts_.patterns = found.considered;
    if (round == 0) counts_.feasible = found.feasible.size();
    std::erase_if(found.feasible,
                  [&](const AccessPattern& pattern) { return tried_.contains(sites_of(pattern, recorded)); });
    const std::vector<AccessPattern> patterns = spread(found.feasible, kPatternsOfARecording);
    std::vector<Candidate> others = deadlock_candidates(recorded);
    std::ranges::move(pair_candidates(recorded, impact.events), std::back_inserter(others));
    others = sorted_by_kind(std::move(others));
    others.resize(std::min(others.size(), kOthersOfARecording));

    for (const AccessPattern& pattern : patterns)
      add_points(search_.plan().points, points_for(pattern.goal(), recorded));
    for (const Candidate& other : others) add_points(search_.plan().points, points_for(other.goal, recorded));
    if (should_stop()) return;
    if (!last_try && search_.plan().points != request.plan.points) continue;

    OrderSolver solver(recorded);
    for (const AccessPattern& pattern : patterns) {
      if (!should_stop()) enforce_pattern(pattern, recorded, solver, request);
    }
    for (const Candidate& other : others) {
      const std::optional<Reordering> order = should_stop() ? std::nullopt : solver.solve(other.goal);
      if (order) execute(guided_request(request, solver.waypoints(order->steps), kExecutionsOfAGoal));
    }
    return;
  }
}

void InterleavingSelection::enforce_pattern(const AccessPattern& pattern, const Recording& recording,
                                            OrderSolver& solver, const Request& recorded) {
  const std::optional<Reordering> order = solver.solve(pattern.goal());
  if (!order) return;
  const PatternSites sites = sites_of(pattern, recording);
  tried_.insert(sites);
  ++counts_.enforced;
  const Request guided = guided_request(recorded, solver.waypoints(order->steps), 1);
  const Response response = execute(guided);
  if (response.outcomes.empty() || response.outcomes[0].ending != Ending::Completed) return;
  if (!is_violation(pattern, recording) || !touches_change(pattern, recording)) return;

  const Violation violation = violation_of(pattern, recording, matching_, Version::New);
  if (violations_.contains(violation)) return;
  std::optional<Finding> finding =
      describe_violation(explorer_.trace(replay_of(guided, response.outcomes[0].choices)), sites);
  if (!finding) return;
  finding->schedule.program = explorer_.program();
  const bool is_old = old_build_allows(violation, *finding->execution);
  violations_.try_emplace(violation, std::move(*finding), is_old);
}

// Code that is the same in both builds can look impacted only because the old recordings took other paths.
bool InterleavingSelection::touches_change(const AccessPattern& pattern, const Recording& recording) const {
  return changed_.contains(recording.units.name(pattern.first)) ||
         changed_.contains(recording.units.name(pattern.after_first));
}

void InterleavingSelection::learn_violations(const Trace& old_trace) {
  const Recording old(old_trace, matching_.sites(Version::Old));
  for (const AccessPattern& feasible : find_patterns(old).feasible) {
    if (is_violation(feasible, old))
      old_violations_.insert(violation_of(feasible, old, matching_, Version::Old));
  }
}

bool InterleavingSelection::old_build_allows(const Violation& violation, const Execution& execution) {
  const auto is_known = [&] {
    return std::ranges::any_of(
        old_violations_, [&](const Violation& old) { return is_same_violation(old, violation, faults_); });
  };
  if (!std::exchange(has_read_old_traces_, true)) {
    for (const Request& request : old_recordings_) learn_violations(old_.record(request));
  }
  // The old recordings may have taken other paths.
  if (!is_known()) learn_violations(old_.follow(execution));
  return is_known();
}

}  // namespace heddle
