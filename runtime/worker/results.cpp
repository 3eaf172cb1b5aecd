#include "worker/results.h"

#include <sys/wait.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "memory/heap.h"
#include "schedule/choices.h"
#include "schedule/clock.h"
#include "schedule/early_timeouts.h"
#include "schedule/stuck.h"
#include "worker/scenario_run.h"
#include "world/output.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

constexpr size_t kReportedOutput = size_t{64} << 10;
constexpr size_t kMaxDistinctOutputs = 8;

bool is_failure(Ending ending) { return ending != Ending::Completed && ending != Ending::Blocked; }

uint64_t hash_of_results(std::span<const CallState> calls) {
  uint64_t hash = 0;
  for (const CallState& call : calls)
    hash = mix(hash + static_cast<uint64_t>(call.status) * 2 + call.was_stuck, call.text);
  return hash;
}

uint64_t hash_of_overlaps(std::span<const CallState> calls) {
  uint64_t hash = 0;
  for (const CallState& call : calls) hash = mix(hash, uint64_t{call.begin} << 32 | call.end);
  return hash;
}

bool was_undisturbed() {
  return conclusion.ending == Ending::Completed && !run.results_unreliable && !allocation_was_refused() &&
         std::ranges::all_of(std::span(choice_log, run.choice_count), [](const Choice& choice) {
           return choice.kind == ChoiceKind::Thread || choice.kind == ChoiceKind::Waiter;
         });
}

}  // namespace

uint64_t Results::hash_of_failure() {
  uint64_t hash = mix(conclusion.status + static_cast<int>(conclusion.limit), conclusion.other_site);
  hash += hash_of_waiters();
  for (const SiteId site : conclusion.stack) hash = mix(hash, site);
  if (conclusion.ending != Ending::Exit) return hash;

  // A test framework exits with 1 whichever check failed. Digits are left out, for the sake of timings.
  uint64_t words = 0;
  for (const char letter : captured_output())
    words = letter >= '0' && letter <= '9' ? words : words * 131 + letter;
  if (outputs_.size() < kMaxDistinctOutputs) outputs_.insert(words);
  return mix(hash, outputs_.find(words));
}

void Results::describe(Outcome& outcome) const {
  outcome.ending = conclusion.ending;
  outcome.limit = conclusion.limit;
  outcome.choices = copy_choices();
  outcome.steps = run.steps;
  outcome.elapsed = process.skipped_time == 0 ? 0 : now();
  outcome.message = conclusion.message;
  outcome.status = conclusion.status;
  outcome.address = conclusion.address;
  outcome.thread = conclusion.thread;
  outcome.stack.assign(conclusion.stack.begin(), conclusion.stack.end());
  outcome.other_site = conclusion.other_site;
  outcome.waiters = hash_of_waiters();
  outcome.refused = conclusion.refused;
  outcome.timed_out_early = ended_by_watchdog();
  outcome.results_unreliable = run.results_unreliable;
  outcome.weakness = run.weakness;
  outcome.out_of_memory = allocation_was_refused();
  if (is_failure(outcome.ending) || settings.recorder != nullptr) {
    const std::string_view output = captured_output();
    outcome.output = output.substr(output.size() - std::min(output.size(), kReportedOutput));
  }
  if (settings.scenario == nullptr) return;
  outcome.fingerprint = prefix_fingerprint();
  outcome.calls.clear();
  const std::span<const CallState> calls = finish_calls();
  outcome.calls.reserve(calls.size());
  for (const CallState& call : calls) {
    outcome.calls.push_back(
        {call.status, call.was_stuck, call.begin, call.end, call.thread, std::string(call.text)});
  }
}

void Results::add_execution(uint32_t serial_order) {
  for (; races_with_choices_ < response_.races.size(); ++races_with_choices_) {
    response_.races[races_with_choices_].choices = copy_choices();
  }
  response_.steps += run.steps;
  response_.events += run.events() + run.unseen_events;
  response_.skipped_events += run.skipped_events;
  response_.forgot_stores += run.forgot_stores;
  if (conclusion.exit == Exit::Pruned) return;
  findings_.coverage().add_interleavings({choice_log, run.choice_count});
  if (!run.periodic_wait.empty()) learn_periodic_waits();

  uint64_t hash = uint64_t{serial_order} << 32 | static_cast<uint64_t>(conclusion.ending) << 8 |
                  ended_by_watchdog() << 2 | run.results_unreliable << 1 | allocation_was_refused();
  const auto calls = settings.scenario != nullptr ? finish_calls() : std::span<const CallState>();
  if (!calls.empty()) hash = mix(hash, hash_of_results(calls));
  if (is_failure(conclusion.ending)) {
    hash = mix(hash, hash_of_failure());
    has_failure_ = true;
  }
  const auto [index, is_new] = outcome_ids_.insert(
      calls.empty() ? hash : mix(hash + static_cast<uint64_t>(run.weakness), hash_of_overlaps(calls)));
  if (is_new) {
    result_ids_.insert(hash);
    response_.outcomes.push_back({.first_execution = response_.executions, .serial_order = serial_order});
    lowest_costs_.push_back(UINT32_MAX);
  }
  Outcome& outcome = response_.outcomes[index];
  ++outcome.count;
  outcome.threads = std::max(outcome.threads, run.threads_created);
  if (!calls.empty() && !outcome.is_serial) outcome.is_serial = has_run_serially() && was_undisturbed();
  // A failure that needs no older store is shown without one.
  const uint32_t cost = run.preemptions | static_cast<uint32_t>(run.weakness) << 30;
  if (cost < lowest_costs_[index]) {
    lowest_costs_[index] = cost;
    describe(outcome);
  }
  lacks_memory_ |= conclusion.limit == Limit::Memory;
  const size_t discoveries = result_ids_.size() + response_.races.size() + response_.covered.size();
  repeats_ = std::exchange(discoveries_, discoveries) == discoveries ? repeats_ + 1 : 0;
  ++response_.executions;
}

void Results::add_lost_execution(int wait_status, uint32_t serial_order) {
  const auto [index, is_new] = outcome_ids_.insert(mix(UINT64_MAX, wait_status));
  if (is_new) {
    Outcome outcome{.ending = Ending::Uncontrolled,
                    .first_execution = response_.executions,
                    .serial_order = serial_order};
    outcome.status = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    outcome.message = Text() << "an execution ended "
                             << (WIFSIGNALED(wait_status) ? "by signal " : "with status ") << outcome.status
                             << ", outside the scheduler's control";
    if (outcome.status == SIGKILL) {
      outcome.ending = Ending::LimitReached;
      outcome.limit = Limit::Killed;
    }
    response_.outcomes.push_back(std::move(outcome));
    lowest_costs_.push_back(0);
  }
  races_with_choices_ = response_.races.size();
  ++response_.outcomes[index].count;
  ++response_.executions;
  has_failure_ = true;
}

}  // namespace heddle::rt
