#include "jobs/run/rounds.h"

#include <algorithm>

namespace heddle {
namespace {

constexpr uint64_t kFirstEventLimit = 4'000'000;
// A request lasts about this long: by the clock, or else in events, of which an execution costs some by
// itself.
constexpr double kRequestSeconds = 0.25;
constexpr uint64_t kRequestEvents = 20'000'000;
constexpr uint64_t kExecutionEvents = 100;
constexpr uint64_t kEventsWorthResuming = 50'000;
constexpr uint64_t kExecutionsOfPrediction = 1000;

// `auto` tries to be exhaustive once sampling has had a start, and only where executions are short. It gives
// that a third of its executions, during the first half of its budget.
constexpr uint64_t kExecutionsBeforeTree = 500;
constexpr uint64_t kMostStepsForTree = 1000;
constexpr double kBudgetForTree = 0.5;

// The same on every machine, whatever its cores, so that shards stay disjoint.
constexpr size_t kPartsOfShard = 8;

bool is_systematic(Strategy strategy) { return strategy == Strategy::Bounded || strategy == Strategy::Dpor; }

}  // namespace

Rounds::Rounds(const Explorer& explorer, const SearchOptions& options)
    : explorer_(explorer), options_(options), base_(explorer.plan(0)) {
  base_.event_limit = kFirstEventLimit;
  start_tree();
}

void Rounds::start_tree() {
  sampling_parts_.assign(explorer_.jobs(), {});
  tree_parts_.assign(options_.shards > 1 ? kPartsOfShard : explorer_.jobs(), {});
  tree_is_whole_ = true;
}

bool Rounds::tree_finished() const { return std::ranges::all_of(tree_parts_, &Part::finished); }

bool Rounds::finished() const { return is_systematic(options_.strategy) ? tree_finished() : exhaustive(); }

bool Rounds::is_turn_of_tree() const {
  if (options_.strategy != Strategy::Auto) return is_systematic(options_.strategy);
  return !tree_finished() && tree_is_whole_ && executions_ >= kExecutionsBeforeTree &&
         steps_ / executions_ <= kMostStepsForTree && tree_executions_ * 3 < executions_ &&
         explorer_.budget().fraction_spent() < kBudgetForTree;
}

uint64_t Rounds::request_size() const {
  // A prediction is of no use without executions to try its candidates.
  if (options_.strategy == Strategy::Predict) return kExecutionsOfPrediction;
  if (executions_ == 0) return 1;
  return std::clamp<uint64_t>(kRequestEvents / (work_ / executions_ + kExecutionEvents), 1, size_);
}

std::vector<Request> Rounds::next() {
  const Budget& budget = explorer_.budget();
  in_tree_ = is_turn_of_tree();
  const std::vector<Part>& parts = in_tree_ ? tree_parts_ : sampling_parts_;
  uint64_t left = std::max<uint64_t>(budget.executions_left(), 1);
  std::vector<Request> requests;
  parts_of_round_.clear();
  for (size_t part = 0; part < parts.size() && left > 0 && requests.size() < explorer_.jobs(); ++part) {
    if (parts[part].finished) continue;
    Plan plan = base_;
    plan.seed = explorer_.plan(requests_++).seed;
    const uint64_t workers_left = explorer_.jobs() - requests.size();
    plan.executions = std::min(request_size(), (left - 1) / workers_left + 1);
    left -= plan.executions;
    if (budget.timed())
      plan.milliseconds =
          static_cast<uint64_t>(std::clamp(budget.seconds_left(), 0.001, kRequestSeconds) * 1000);
    if (!in_tree_ && executions_ > 0 && work_ / executions_ >= kEventsWorthResuming) {
      // A budget in executions is not to be spent on the end of a single one.
      plan.resumptions =
          options_.executions ? std::min(plan.executions, left / workers_left) : kRequestEvents;
      left -= options_.executions ? plan.resumptions : 0;
    }
    plan.continuation = parts[part].continuation;
    if (in_tree_) {
      if (options_.strategy == Strategy::Auto) plan.strategy = StrategyKind::Dpor;
      plan.part = static_cast<uint32_t>(part * options_.shards + options_.shard);
      plan.parts = static_cast<uint32_t>(parts.size() * options_.shards);
    }
    requests.push_back({std::move(plan), {}, {}});
    parts_of_round_.push_back(part);
  }
  return requests;
}

void Rounds::record(const Responses& responses, bool complete) {
  bool points_grew = false;
  for (size_t task = 0; task < responses.size(); ++task) {
    const std::optional<Response>& response = responses[task];
    if (!response) continue;
    executions_ += response->executions - response->resumptions;
    steps_ += response->steps;
    work_ += response->events_made() +
             (response->isolated_by.empty() && !base_.isolate ? 0 : response->executions * kForkEvents);
    points_grew |= add_points(base_.points, response->new_points);
    (in_tree_ ? tree_parts_ : sampling_parts_)[parts_of_round_[task]] = {response->continuation,
                                                                         in_tree_ && response->finished};
    if (!in_tree_) continue;
    // Pruned executions are not counted, but they take time too.
    tree_executions_ += response->finished ? response->executions : request_size();
    tree_is_whole_ &= complete && (!response->finished || response->exhaustive);
  }
  // Choices mean nothing under other points, so the tree starts again.
  if (points_grew) return start_tree();
  size_ = std::min(size_ * 2, kRequestEvents);
}

}  // namespace heddle
