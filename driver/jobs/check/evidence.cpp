#include "jobs/check/evidence.h"

#include <algorithm>
#include <map>

#include "classes/method_stats.h"
#include "explore/follow_up.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/remedy.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostSamples = 200;
// Tests of the same methods may differ in whether their keys meet.
constexpr size_t kSamplesOfAnyMethods = 16;
constexpr uint64_t kSampleTraceLimit = 50'000;
constexpr size_t kMostCutOffTests = 2;
constexpr uint64_t kLongerRun = 100;

bool uses_its_address(EventKind kind) {
  using enum EventKind;
  constexpr EventKind kUses[] = {Read,    Write,      AtomicLoad,    AtomicStore, AtomicUpdate,
                                 Lock,    LockShared, TryLockFailed, Wait,        Notify,
                                 Acquire, Release,    SystemCall};
  return std::ranges::count(kUses, kind) > 0;
}

// A singleton's methods have no receiver, and its accessor may give each thread another object.
bool calls_one_object_twice(const Scenario& scenario) {
  std::map<StepId, const std::vector<Step>*> callers;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) {
      if (call.receiver != kNoStep && callers.try_emplace(call.receiver, &thread).first->second != &thread)
        return true;
    }
  }
  return false;
}

// The main thread does not count: it runs only before and after the others.
bool threads_meet(const Trace& trace, const SiteTable& sites) {
  std::map<uint64_t, ThreadId> users;
  return std::ranges::any_of(trace.events, [&](const Event& event) {
    if (event.thread == 0 || !uses_its_address(event.kind) || is_harness_file(sites.site(event.site).file))
      return false;
    return users.try_emplace(event.address / 8, event.thread).first->second != event.thread;
  });
}

}  // namespace

void Evidence::add_sample(const Scenario& scenario) {
  if (samples_.size() == kMostSamples) return;
  const bool is_new = methods_of_samples_.insert(concurrent_methods(subject_.model(), scenario)).second;
  if (is_new || samples_.size() < kSamplesOfAnyMethods) samples_.push_back(scenario);
}

void Evidence::add(const Scenario& scenario, const Examination& examination) {
  if (examination.fails_serially) return;
  add_sample(scenario);
  const std::vector<Outcome>& outcomes = examination.response.outcomes;
  const auto cut_off = std::ranges::find_if(outcomes, [](const Outcome& outcome) {
    return outcome.limit == Limit::Events || outcome.limit == Limit::Stall;
  });
  if (cut_off == outcomes.end() || cut_off_.size() == kMostCutOffTests ||
      std::ranges::count(outcomes, Ending::Completed, &Outcome::ending) == 0) {
    return;
  }
  cut_off_.push_back(
      {scenario, replay_of({examination.plan, encode(subject_.model(), scenario), {}}, cut_off->choices)});
}

bool Evidence::has_sharing() const {
  return std::ranges::any_of(samples_, [&](const Scenario& scenario) {
    if (calls_one_object_twice(scenario)) return true;
    Request request = replay_of({subject_.plan(0), encode(subject_.model(), scenario), {}}, {});
    request.plan.trace = true;
    request.plan.trace_limit = kSampleTraceLimit;
    return threads_meet(subject_.explorer().spare_worker().run(request).trace, subject_.sites());
  });
}

void Evidence::require_end(const CutOff& test) const {
  Request longer = test.replay;
  longer.plan.event_limit *= kLongerRun;
  longer.plan.stall_seconds = Plan().stall_seconds;
  std::string reason = "it was still running when the time was up";
  follow_up(subject_.explorer().budget(), Stage::Confirming, [&] {
    const Response response = subject_.explorer().spare_worker().run(longer);
    const auto limited = std::ranges::find(response.outcomes, Ending::LimitReached, &Outcome::ending);
    reason = limited == response.outcomes.end() ? "" : limited->message;
  });
  if (reason.empty()) return;
  throw Error(concat("the test '", describe(subject_.model(), test.scenario),
                     "' ends under some schedules, but did not under another: ", reason));
}

void Evidence::require() const {
  if (!has_sharing()) {
    throw RemediableError(
        Remedy{"construct", "ARGS"},
        concat(subject_.model().name,
               " is untested: no two threads ever used the same object, lock or file. If each call gets an "
               "object of its own, give one with --construct"));
  }
  if (subject_.options().ignores(FindingKind::Livelock)) return;
  for (const CutOff& test : cut_off_) require_end(test);
}

}  // namespace heddle
