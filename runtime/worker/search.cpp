#include "worker/search.h"

#include <algorithm>

#include "entry/entries.h"
#include "schedule/stuck.h"
#include "strategy/strategies.h"
#include "worker/session.h"
#include "worker/stall_timer.h"
#include "worker/symbolise.h"

namespace heddle::rt {

Search::Search(const Request& request)
    : request_(request), results_(request.plan), strategy_(make_strategy(request.plan)) {
  const Plan& plan = request.plan;
  const EncodedScenario& scenario = request.scenario;
  if (!scenario.prefix.empty() || !scenario.threads.empty() || !scenario.suffix.empty())
    scenario_.emplace(request);
  if (plan.milliseconds != 0) deadline_ = real_nanoseconds() + plan.milliseconds * 1'000'000;
  apply_plan_to_sites(plan);
  __heddle_records_calls = plan.trace && plan.record_calls;
  set_stall_limit(plan.stall_seconds);
  settings = {.findings = &results_.findings(),
              .scenario = scenario_ ? &*scenario_ : nullptr,
              .idle_limit = plan.idle_limit,
              .event_limit = std::min(plan.event_limit, kMaxEvents),
              .memory_limit = plan.memory_limit,
              .pause = static_cast<int64_t>(plan.pause),
              .check_races = request.serial_orders.empty(),
              .disturb = plan.disturb,
              .trusts_sleeps = plan.trust_sleeps,
              .unlock_is_point = std::ranges::count(plan.points, kUnlockPoint) > 0,
              .obstruction_free = plan.obstruction_free};
}

Search::~Search() {
  settings = {};
  __heddle_watches_calls = 0;
  forget_plan_for_sites();
}

// Reading the clock is a system call, and costs as much as a short execution.
bool Search::is_out_of_time() {
  constexpr uint64_t kEventsBetweenLooks = 4096;
  const Response& response = results_.response();
  const uint64_t events = response.events + 16 * response.executions;
  if (deadline_ == 0 || events == 0) return false;
  if (events - events_at_last_look_ < kEventsBetweenLooks && !is_isolated()) return false;
  events_at_last_look_ = events;
  return real_nanoseconds() >= deadline_;
}

void Search::collect_strategy() {
  Response& response = results_.response();
  response.finished = response.exhaustive = false;
  strategy_->report(response);
  all_finished_ &= response.finished || !order_has_options_;
  all_exhaustive_ &= response.exhaustive || !order_has_options_;
}

bool Search::start_next_order() {
  if (order_ + 1 >= request_.serial_orders.size()) return false;
  collect_strategy();
  ++order_;
  strategy_ = make_strategy(request_.plan);
  executions_of_order_ = 0;
  order_has_options_ = true;
  return true;
}

bool Search::begin_execution() {
  const Plan& plan = request_.plan;
  if ((plan.stop_at_failure && results_.has_failure()) || results_.is_full() || is_out_of_time())
    return false;
  // Pruned executions are not counted, but a request has to end all the same.
  if (pruned_ / kPrunedPerExecution > plan.executions) return false;
  const bool is_serial = !request_.serial_orders.empty();
  if (!is_serial && plan.events != 0 && results_.response().events >= plan.events) return false;
  for (;;) {
    if (executions_of_order_ < plan.executions && order_has_options_ && strategy_->begin()) break;
    if (!start_next_order()) return false;
  }
  const StrategyNeeds needs = strategy_->needs();
  settings.strategy = needs.picker;
  settings.walk = needs.walk;
  settings.conflicts = needs.conflicts;
  settings.disturb |= needs.is_always_disturbed;
  if (plan.trace) settings.recorder = &recorder_.emplace(plan.trace_limit);
  if (scenario_) scenario_->prepare(is_serial ? &request_.serial_orders[order_] : nullptr);
  __heddle_watches_calls = results_.findings().coverage().wants_calls();
  last_exit_.reset();
  return true;
}

void Search::end_execution() {
  if (conclusion.exit == Exit::NeedsIsolation) isolation_cause_ = conclusion.message;
  if (conclusion.exit == Exit::Ended || conclusion.exit == Exit::Pruned) {
    strategy_->end();
    results_.add_execution(order_);
    ++(conclusion.exit == Exit::Ended ? executions_of_order_ : pruned_);
    // A serial order without any choice would only repeat itself.
    order_has_options_ = run.picks > 0 || request_.serial_orders.empty();
    if (recorder_) keep_trace();
    // This fork may have loaded libraries that its worker never sees.
    if (request_.plan.site_tables && is_isolated()) results_.response().site_tables = copy_site_tables();
  }
  last_exit_ = conclusion.exit;
}

void Search::lose_execution(int wait_status) {
  results_.add_lost_execution(wait_status, order_);
  ++executions_of_order_;
}

void Search::keep_trace() {
  Response& response = results_.response();
  response.trace = recorder_->finish();
  for (Thread& thread : std::span(threads, run.slots_used))
    response.trace.threads.push_back(describe_thread(thread));
  if (request_.plan.record_calls) add_early_calls(response.trace);
  for (Race& race : response.races) {
    for (RaceAccess* access : {&race.earlier, &race.later}) {
      if (response.trace.dropped > 0 && access->event >= response.trace.gap_at) access->event = UINT64_MAX;
    }
  }
  symbolise(response, conclusion.native_frame);
}

Response& Search::finish() {
  collect_strategy();
  Response& response = results_.response();
  const bool saw_every_order = order_ + 1 >= request_.serial_orders.size();
  response.finished = all_finished_ && saw_every_order;
  response.exhaustive = all_exhaustive_ && saw_every_order;
  if (request_.plan.site_tables && response.site_tables.empty()) response.site_tables = copy_site_tables();
  return response;
}

}  // namespace heddle::rt
