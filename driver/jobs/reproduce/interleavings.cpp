#include "jobs/reproduce/interleavings.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/predict.h"
#include "classes/test_rounds.h"

namespace heddle {
namespace {

constexpr size_t kQueriesOfATest = 4;
constexpr uint64_t kFirstExecutions = 400;
constexpr uint32_t kMostDoublings = 8;
constexpr uint64_t kWorkOfAQuery = 100'000;

// Interference that comes sooner than it must tends to make the call fail before the pasted point, or return.
Goal as_late_as_possible(Goal goal, const Steps& steps) {
  if (goal.orders.empty()) return goal;
  const auto [interference, victim] = goal.orders.back();
  const StepIndex previous = steps[steps.of(victim)].previous;
  if (previous != kNoStep) goal.orders.push_back({steps[previous].first, interference});
  return goal;
}

class InterleavingExplorer {
 public:
  InterleavingExplorer(const Reproduction& reproduction, Worker& worker, const Scenario& scenario, Plan plan)
      : reproduction_(reproduction), worker_(worker), scenario_(scenario) {
    request_.plan = std::move(plan);
    request_.scenario = encode(reproduction.subject.model(), scenario);
  }

  Exploration run(uint32_t attempt) {
    const Strategy strategy = reproduction_.subject.options().strategy;
    if (attempt == 0 && (strategy == Strategy::Auto || strategy == Strategy::Predict)) ask_solver();
    if (!is_done()) {
      Plan plan = request_.plan;
      plan.executions = kFirstExecutions << std::min(2 * attempt, kMostDoublings);
      Examination examination = examine_thoroughly(reproduction_.subject, worker_, scenario_, plan);
      result_.finished = examination.response.finished;
      take(std::move(examination), false);
    }
    result_.points = request_.plan.points;
    return std::move(result_);
  }

 private:
  bool is_done() const {
    return result_.finished || std::ranges::any_of(result_.sightings, [](const Sighting& sighting) {
             return sighting.likeness.resemblance == Resemblance::Same;
           });
  }

  void take(Examination examination, bool by_solver) {
    result_.work += examination.work;
    result_.finished |= examination.fails_serially;
    learned_ = std::move(examination.points);
    if (!by_solver) add_points(request_.plan.points, learned_);
    const bool only_races = reproduction_.subject.recipe().options.scenarios.empty() &&
                            may_share_files(reproduction_.subject.model(), scenario_, examination.response);
    result_.shares_files |= only_races;
    for (Symptom& symptom : examination.symptoms) {
      if (only_races && !symptom.race) continue;
      Likeness likeness = likeness_of(reproduction_, worker_, symptom);
      result_.sightings.push_back({std::move(symptom), std::move(likeness), by_solver});
    }
  }

  // The first recording shows which accesses must become scheduling points.
  void ask_solver() {
    constexpr int kMostRecordings = 3;
    for (int recordings = 1;; ++recordings) {
      const Response response = worker_.run(recording_request(request_, true));
      result_.work += work_of(response);
      const Recording recording(response.trace, reproduction_.subject.sites());
      const std::vector<Goal> goals = goals_in(recording);
      std::vector<SiteIdentity> needed = response.new_points;
      for (const Goal& goal : goals)
        std::ranges::copy(points_for(goal, recording), std::back_inserter(needed));
      if (recordings < kMostRecordings && add_points(request_.plan.points, needed)) continue;
      enforce(goals, recording);
      add_points(request_.plan.points, learned_);
      return;
    }
  }

  void enforce(const std::vector<Goal>& goals, const Recording& recording) {
    OrderSolver solver(recording);
    std::set<std::vector<StepIndex>> tried;
    for (const Goal& goal : goals) {
      if (is_done()) return;
      ++result_.queries;
      result_.work += kWorkOfAQuery;
      const std::optional<Reordering> order = solver.solve(as_late_as_possible(goal, solver.steps()));
      if (!order || !tried.insert(order->steps).second) continue;
      const Plan guided = guided_request(request_, solver.waypoints(order->steps), 1).plan;
      take(examine(reproduction_.subject, worker_, scenario_, guided), true);
    }
  }

  size_t depth_of(EventIndex event, const Recording& recording) const {
    const CodePath path = reproduction_.code.path_of(stack_of(recording.events[event], recording.trace));
    size_t depth = 0;
    for (const TargetStack& stack : reproduction_.target.stacks)
      depth = std::max(depth, stack.compare(path, reproduction_.code).depth);
    return depth;
  }

  bool suits(CandidateKind kind) const {
    switch (reproduction_.target.sign) {
      case FailureSign::Hang: return kind == CandidateKind::Deadlock;
      case FailureSign::Race: return kind == CandidateKind::Race;
      case FailureSign::Crash:
      case FailureSign::MemoryError:
        return kind == CandidateKind::UseAfterFree || kind == CandidateKind::Atomicity;
      default: return kind == CandidateKind::Atomicity;
    }
  }

  // Those that end deepest in the pasted stack.
  std::vector<Goal> goals_in(const Recording& recording) const {
    std::multimap<size_t, Goal, std::greater<>> ranked;
    for (Candidate& candidate : all_candidates(recording)) {
      const Goal& goal = candidate.goal;
      const size_t depth =
          depth_of(goal.poised.empty() ? goal.orders.back().to : goal.poised.back(), recording);
      ranked.emplace(2 * depth + (suits(candidate.kind) ? 3 : 0), std::move(candidate.goal));
    }
    std::vector<Goal> goals;
    for (auto entry = ranked.begin(); entry != ranked.end() && goals.size() < kQueriesOfATest; ++entry) {
      goals.push_back(std::move(entry->second));
    }
    return goals;
  }

  const Reproduction& reproduction_;
  Worker& worker_;
  const Scenario& scenario_;
  Request request_;
  std::vector<SiteIdentity>
      learned_;  // Points that must wait, since waypoints suit only those of their recording.
  Exploration result_;
};

}  // namespace

Exploration explore_interleavings(const Reproduction& reproduction, Worker& worker, const Scenario& scenario,
                                  Plan plan, uint32_t attempt) {
  return InterleavingExplorer(reproduction, worker, scenario, std::move(plan)).run(attempt);
}

}  // namespace heddle
