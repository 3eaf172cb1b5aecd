#include "jobs/common/culprit.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "explore/names.h"
#include "report/describe.h"

namespace heddle {
namespace {

using Names = std::set<std::string>;

class CulpritSearch {
 public:
  CulpritSearch(const ClassUnderTest& subject, const Trace& trace)
      : model_(subject.model()), sites_(subject.sites()), trace_(trace), events_(trace.events) {}

  // Whether just one side lacks protection, which makes the race a fault of its own whatever came before.
  bool is_one_sided(const Race& race) const { return is_protected(race.earlier) != is_protected(race.later); }

  // Empty if the race is one of the arguments' and not of the class.
  std::string of_race(const Race& race) const {
    const auto rank = [&](const RaceAccess& access) {
      return std::tuple(is_protected(access), !access.writes, function_in(sites_.frames(access.stack)));
    };
    const RaceAccess& culprit = rank(race.earlier) < rank(race.later) ? race.earlier : race.later;
    const auto [has_lock, reads, function] = rank(culprit);
    // Both sides hold a lock, so it is the variable that lacks one of its own.
    return has_lock ? object_in(culprit.stack, function) : function;
  }

  // The first preemption opens the window; later ones only steer through it.
  Names preempted(const std::vector<Choice>& choices) const {
    for (const Choice& choice : choices) {
      const auto after = std::ranges::lower_bound(events_, choice.step, {}, &Event::step);
      if (choice.preempts == 0 || after == events_.begin()) continue;
      if (std::string name = interrupted_in(std::prev(after)); !name.empty()) return {name};
    }
    return {};
  }

  // A lost wake-up is the fault of whatever is waited on, whichever of its waiters is left behind.
  Names stuck() const {
    Names conditions;
    Names functions;
    for (const ThreadReport& thread : trace_.threads) {
      if (thread.state != ThreadState::Blocked && thread.state != ThreadState::Spinning) continue;
      const bool blocked = thread.state == ThreadState::Blocked;
      if (blocked && thread.waits_in == EventKind::Join) continue;
      const std::string function = function_in(sites_.frames(thread.stack));
      if (function.empty()) continue;
      functions.insert(function);
      if (blocked && thread.waits_in == EventKind::Wait) conditions.insert(object_in(thread.stack, function));
    }
    return conditions.empty() ? functions : conditions;
  }

  // The innermost frame of the class itself, or else of a function that a test calls.
  std::string function_in(const Stack& stack) const {
    for (const Frame& frame : stack) {
      const std::string name = qualified_name(frame.function);
      if (frame.origin == Origin::User && (model_.is_c || is_member(name))) return name;
    }
    for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
      const std::string name = qualified_name(frame->function);
      const auto called = [&](const Operation& operation) { return operation.qualified_name == name; };
      if (is_member(name) || std::ranges::any_of(model_.operations, called)) return name;
    }
    return {};
  }

 private:
  using EventAt = std::vector<Event>::const_iterator;

  bool is_member(const std::string& function) const {
    const std::string owner = function.substr(0, function.rfind("::"));
    return owner == model_.qualified_name || std::ranges::find(model_.bases, owner) != model_.bases.end();
  }

  // As the innermost frame of the class that names one spells it.
  std::string object_in(const std::vector<SiteId>& stack, const std::string& otherwise) const {
    for (const SiteId id : stack) {
      const std::string_view object = sites_.site(id).object;
      if (!object.empty() && !function_in(sites_.frames(id)).empty()) return std::string(object);
    }
    return otherwise;
  }

  bool is_protected(const RaceAccess& access) const {
    int locks = access.atomic ? 1 : 0;
    for (size_t index = 0; index < access.event && index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (event.thread != access.thread) continue;
      if (event.kind == EventKind::Lock || (event.kind == EventKind::LockShared && !access.writes)) ++locks;
      if (event.kind == EventKind::Unlock || (event.kind == EventKind::UnlockShared && !access.writes))
        --locks;
    }
    return locks > 0;
  }

  // The function that spans the thread's last event before a switch and its next one.
  std::string interrupted_in(EventAt last) const {
    const auto next = std::find_if(std::next(last), events_.end(),
                                   [&](const Event& event) { return event.thread == last->thread; });
    const Stack before = sites_.frames(stack_of(*last, trace_));
    Stack after;
    if (next != events_.end()) {
      after = sites_.frames(stack_of(*next, trace_));
    } else if (last->thread < trace_.threads.size()) {
      after = sites_.frames(trace_.threads[last->thread].stack);
    }
    auto [ours, theirs] = std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend());
    if (ours != before.rend() && theirs != after.rend() && ours->function == theirs->function) ++ours;
    return function_in(Stack(ours.base(), before.end()));
  }

  const ClassModel& model_;
  const SiteTable& sites_;
  const Trace& trace_;
  const std::vector<Event>& events_;
};

Names culprit_of_first_race(const CulpritSearch& search, const std::vector<Race>& races) {
  for (const Race& race : races) {
    if (std::string name = search.of_race(race); !name.empty()) return {name};
  }
  return {};
}

Names blamed_methods(const ClassModel& model, const Symptom& symptom) {
  const std::vector<Call> calls = all_calls(model, symptom.scenario);
  Names names;
  for (const uint32_t call : symptom.verdict.blamed)
    names.insert(model.operations[calls[call].operation].qualified_name);
  if (!names.empty()) return names;
  const std::vector<std::string> methods = concurrent_methods(model, symptom.scenario);
  return {methods.begin(), methods.end()};
}

}  // namespace

std::vector<std::string> culprits_of(const ClassUnderTest& subject, const Symptom& symptom,
                                     const std::vector<Race>& races, const Trace& trace) {
  const CulpritSearch search(subject, trace);
  Names names;
  if (symptom.race) {
    const auto same =
        std::ranges::find_if(races, [&](const Race& race) { return same_sites(race, *symptom.race); });
    if (same != races.end() && search.is_one_sided(*same)) names = culprit_of_first_race(search, {*same});
  }
  // Races that the user ignores are there by design, and explain nothing.
  if (names.empty() && !subject.options().ignores(FindingKind::DataRace)) {
    names = culprit_of_first_race(search, races);
  }
  if (names.empty() && symptom.verdict.ruling == Ruling::Hangs) names = search.stuck();
  if (names.empty()) names = search.preempted(symptom.replay.plan.choices);
  if (names.empty()) names = {search.function_in(subject.sites().frames(symptom.outcome.stack))};
  if (names.contains("")) names = blamed_methods(subject.model(), symptom);
  return {names.begin(), names.end()};
}

FindingKind traced_kind(const Symptom& symptom, const Trace& trace) {
  const auto spins = [](const ThreadReport& thread) { return thread.state == ThreadState::Spinning; };
  const bool livelock = symptom.verdict.ruling == Ruling::Hangs && std::ranges::any_of(trace.threads, spins);
  return livelock ? FindingKind::Livelock : symptom.kind;
}

std::string fault_id(const ClassModel& model, FindingKind kind, std::vector<std::string> culprits) {
  culprits.push_back(model.qualified_name);
  return make_id(kind, culprits);
}

std::string identify(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom) {
  Request request = symptom.replay;
  request.plan.trace = true;
  const Response response = worker.run(request);
  return fault_id(subject.model(), traced_kind(symptom, response.trace),
                  culprits_of(subject, symptom, response.races, response.trace));
}

}  // namespace heddle
