#include "analysis/predict.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "explore/explorer.h"
#include "support/random.h"

namespace heddle {
namespace {

constexpr size_t kMostCandidates = 128;
constexpr uint64_t kExecutionsOfACandidate = 2;

bool has_failure(const Response& response) {
  return std::ranges::any_of(response.outcomes, [](const Outcome& outcome) {
    return outcome.ending != Ending::Completed && outcome.ending != Ending::Blocked;
  });
}

class Prediction {
 public:
  Prediction(Worker& worker, const SiteTable& sites, const Request& request)
      : worker_(worker), sites_(sites), request_(request) {}

  Response run() {
    // Whole threads in a row leave the most to reorder; a random order reaches other code.
    for (const bool unpreempted : {true, false}) {
      if (!is_over()) predict_from(recording_request(request_, unpreempted));
    }
    if (!is_over()) {
      Request rest = request_;
      rest.plan.executions = executions_left();
      merge_response(total_, worker_.run(rest));
    }
    total_.finished = total_.exhaustive = false;
    return std::move(total_);
  }

 private:
  uint64_t executions_left() const {
    return request_.plan.executions - std::min(request_.plan.executions, total_.executions);
  }

  bool is_over() const {
    const Plan& plan = request_.plan;
    const bool late =
        plan.milliseconds > 0 && total_.executions > 0 &&
        std::chrono::steady_clock::now() - start_ > std::chrono::milliseconds(plan.milliseconds);
    const bool spent = plan.events > 0 && total_.events >= plan.events;
    return late || spent || executions_left() == 0 || !total_.new_points.empty() ||
           (plan.stop_at_failure && has_failure(total_));
  }

  void predict_from(const Request& recorded) {
    Response response = worker_.run(recorded);
    const Trace trace = std::move(response.trace);
    merge_response(total_, std::move(response));
    const Recording recording(trace, sites_);
    const std::vector<Candidate> candidates = choose(all_candidates(recording));
    for (const Candidate& candidate : candidates) {
      for (const SiteIdentity point : points_for(candidate.goal, recording)) {
        if (!std::ranges::binary_search(request_.plan.points, point)) add_points(total_.new_points, {point});
      }
    }
    OrderSolver solver(recording);
    for (const Candidate& candidate : candidates) {
      if (is_over()) return;
      const std::optional<Reordering> order = solver.solve(candidate.goal);
      if (!order) continue;
      const uint64_t executions = std::min(executions_left(), kExecutionsOfACandidate);
      merge_response(total_,
                     worker_.run(guided_request(request_, solver.waypoints(order->steps), executions)));
    }
  }

  // The kinds take turns, so that a short request gets to each, and requests with other seeds to other
  // candidates.
  std::vector<Candidate> choose(std::vector<Candidate> candidates) const {
    Random(request_.plan.seed).shuffle(candidates);
    std::map<CandidateKind, size_t> turns;
    std::map<std::pair<size_t, CandidateKind>, Candidate*> in_turn;
    for (Candidate& candidate : candidates) in_turn[{turns[candidate.kind]++, candidate.kind}] = &candidate;
    std::vector<Candidate> chosen;
    for (const auto& [turn, candidate] : in_turn) {
      if (chosen.size() < kMostCandidates) chosen.push_back(std::move(*candidate));
    }
    return chosen;
  }

  Worker& worker_;
  const SiteTable& sites_;
  const Request& request_;
  Response total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Calls count by their results and by when they began and ended, which decides what they overlap.
bool same_outcome(const Outcome& one, const Outcome& other) {
  const auto same_call = [](const CallResult& first, const CallResult& second) {
    return first.status == second.status && first.text == second.text && first.begin == second.begin &&
           first.end == second.end;
  };
  return one.ending == other.ending && one.stack == other.stack && one.status == other.status &&
         one.timed_out_early == other.timed_out_early && one.results_unreliable == other.results_unreliable &&
         std::ranges::equal(one.calls, other.calls, same_call);
}

}  // namespace

Response predict(Worker& worker, const SiteTable& sites, const Request& request) {
  return Prediction(worker, sites, request).run();
}

Request recording_request(Request request, bool unpreempted) {
  Plan& plan = request.plan;
  plan.strategy = unpreempted ? StrategyKind::Replay : StrategyKind::Random;
  plan.choices.clear();
  plan.executions = 1;
  plan.trace = true;
  plan.disturb = false;  // Waypoints cannot ask for a time-out or a spurious wake-up.
  return request;
}

Request guided_request(Request request, std::vector<Waypoint> waypoints, uint64_t executions) {
  Plan& plan = request.plan;
  plan.strategy = StrategyKind::Guided;
  plan.waypoints = std::move(waypoints);
  plan.executions = executions;
  plan.trace = false;
  return request;
}

void merge_response(Response& total, Response part) {
  for (Outcome& outcome : part.outcomes) {
    outcome.first_execution += total.executions;
    const auto known = std::ranges::find_if(
        total.outcomes, [&](const Outcome& other) { return same_outcome(outcome, other); });
    if (known == total.outcomes.end()) {
      total.outcomes.push_back(std::move(outcome));
    } else {
      known->count += outcome.count;
    }
  }
  for (Race& race : part.races) {
    race.first_execution += total.executions;
    const auto known = std::ranges::find_if(total.races, [&](const Race& other) {
      return std::minmax(race.earlier.site, race.later.site) ==
             std::minmax(other.earlier.site, other.later.site);
    });
    if (known == total.races.end()) {
      total.races.push_back(std::move(race));
    } else {
      known->count += race.count;
    }
  }
  add_points(total.new_points, part.new_points);
  total.covered.insert(total.covered.end(), part.covered.begin(), part.covered.end());
  std::ranges::sort(total.covered);
  total.covered.erase(std::ranges::unique(total.covered).begin(), total.covered.end());
  total.used_real_kernel |= part.used_real_kernel;
  if (total.isolated_by.empty()) total.isolated_by = part.isolated_by;
  total.executions += part.executions;
  total.steps += part.steps;
  total.events += part.events;
  total.skipped_events += part.skipped_events;
}

}  // namespace heddle
