#include "classes/culprit.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "explore/names.h"
#include "report/describe.h"
#include "report/event_names.h"

namespace heddle {
namespace {

using Names = std::set<std::string>;

class CulpritSearch {
 public:
  CulpritSearch(const ClassUnderTest& subject, const Trace& trace)
      : model_(subject.model()), sites_(subject.sites()), trace_(trace), events_(trace.events) {}

  // Empty if the race is one of the arguments' and not of the class.
  std::string of_race(const Race& race) const {
    const auto rank = [&](const RaceAccess& access) {
      const bool is_safe = access.atomic || holds_lock(access.thread, access.event, access.writes);
      return std::tuple(is_safe, !access.writes, function_in(sites_.frames(access.stack)));
    };
    const RaceAccess& culprit = rank(race.earlier) < rank(race.later) ? race.earlier : race.later;
    const auto [has_lock, reads, function] = rank(culprit);
    // Both sides hold a lock, so it is the variable that lacks one of its own.
    return has_lock ? object_in(culprit.stack, function) : function;
  }

  // The first preemption opens the window; later ones only steer through it.
  std::string of_preemption(const std::vector<Choice>& choices) const {
    for (const Choice& choice : choices) {
      const auto after = std::ranges::lower_bound(events_, choice.step, {}, &Event::step);
      if (choice.preempts == 0 || after == events_.begin()) continue;
      std::string name = of_gap(gap_after(static_cast<size_t>(after - events_.begin()) - 1));
      if (!name.empty()) return name;
    }
    return {};
  }

  // What went on after a wake-up that nothing had caused, or after a spurious failure.
  std::string of_spurious_event(const std::vector<Choice>& choices) const {
    const auto choice = std::ranges::find_if(choices, is_spurious_event, &Choice::kind);
    if (choice == choices.end()) return {};
    const auto after = std::ranges::lower_bound(events_, choice->step, {}, &Event::step);
    return after == events_.begin() ? "" : function_in(frames_at(after - events_.begin() - 1));
  }

  // What changed the condition of a thread that was waiting for it, and left the thread asleep.
  Names failed_to_wake() const {
    Names names;
    for (const ThreadId id : culprits_of_hang(trace_)) {
      const ThreadReport& thread = trace_.threads[id];
      if (thread.state != ThreadState::Blocked || thread.waits_in != EventKind::Wait) continue;
      const size_t wait = last_before(events_.size(), id, {EventKind::Wait});
      std::set<uint64_t> condition;
      for (size_t at = last_before(wait, id, {EventKind::Lock, EventKind::CallBegin}); at < wait; ++at) {
        if (events_[at].thread == id && is_access(events_[at].kind) && !is_write(events_[at].kind))
          condition.insert(events_[at].address);
      }
      for (size_t at = events_.size(); at-- > wait;) {
        if (!is_write(events_[at].kind) || !condition.contains(events_[at].address)) continue;
        if (const std::string name = function_in(frames_at(at)); !name.empty()) names.insert(name);
        break;
      }
    }
    return names;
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
  // A call that was preempted, as indices of events. Others ran between `last` and `next`.
  struct Gap {
    ThreadId thread;
    size_t begin;
    size_t last;
    size_t next;  // The number of events, if it never ran again.
    size_t end;
  };

  // How the preempted call used one address: its nearest access on each side of the gap.
  struct Use {
    std::optional<size_t> before;
    std::optional<size_t> after;
    bool writes = false;
  };

  Stack frames_at(size_t event) const { return sites_.frames(stack_of(events_[event], trace_)); }

  // 0 if there is none.
  size_t last_before(size_t end, ThreadId thread, std::initializer_list<EventKind> kinds) const {
    while (end-- > 0) {
      if (events_[end].thread == thread && std::ranges::count(kinds, events_[end].kind) > 0) return end;
    }
    return 0;
  }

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

  // A shared lock protects no write.
  bool holds_lock(ThreadId thread, size_t before, bool writes) const {
    int locks = 0;
    for (size_t index = 0; index < before && index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (event.thread != thread) continue;
      if (event.kind == EventKind::Lock || (event.kind == EventKind::LockShared && !writes)) ++locks;
      if (event.kind == EventKind::Unlock || (event.kind == EventKind::UnlockShared && !writes)) --locks;
    }
    return locks > 0;
  }

  bool is_unprotected(size_t index) const {
    const Event& event = events_[index];
    return event.kind <= EventKind::Write && !holds_lock(event.thread, index, is_write(event.kind));
  }

  Gap gap_after(size_t last) const {
    const ThreadId thread = events_[last].thread;
    Gap gap = {thread, last_before(last + 1, thread, {EventKind::CallBegin}), last, last + 1, 0};
    while (gap.next < events_.size() && events_[gap.next].thread != thread) ++gap.next;
    gap.end = gap.next;
    while (gap.end < events_.size() &&
           (events_[gap.end].thread != thread || events_[gap.end].kind != EventKind::CallEnd))
      ++gap.end;
    return gap;
  }

  std::map<uint64_t, Use> uses_around(const Gap& gap) const {
    std::map<uint64_t, Use> uses;
    for (size_t index = gap.begin; index < gap.end; ++index) {
      const Event& event = events_[index];
      if (event.thread != gap.thread || !is_access(event.kind)) continue;
      Use& use = uses[event.address];
      if (index <= gap.last) use.before = index;
      if (index > gap.last && !use.after) use.after = index;
      use.writes |= is_write(event.kind);
    }
    return uses;
  }

  // Any point between two steps that belong together will do for the preemption, so it may lie in a helper
  // that has no part in the fault. The widest pair of accesses with another thread's between them does not.
  std::string of_gap(const Gap& gap) const {
    const std::map<uint64_t, Use> uses = uses_around(gap);
    const bool is_locked = holds_lock(gap.thread, gap.last + 1, false);
    std::optional<std::tuple<size_t, size_t, size_t>> widest;  // Before, after, between.
    std::set<uint64_t> examined;
    for (size_t between = gap.last + 1; between < gap.next; ++between) {
      const Event& event = events_[between];
      const auto found = is_access(event.kind) ? uses.find(event.address) : uses.end();
      if (found == uses.end() || !(is_write(event.kind) || found->second.writes)) continue;
      if (!examined.insert((2 * event.address) + (is_write(event.kind) ? 1 : 0)).second) continue;
      const Use& use = found->second;
      if (is_locked && is_unprotected(between) && !is_unprotected(use.before.value_or(use.after.value_or(0))))
        return function_in(frames_at(between));
      if (use.before && use.after && (!widest || *use.before < std::get<0>(*widest)))
        widest = {*use.before, *use.after, between};
    }
    if (widest) {
      const auto [before, after, between] = *widest;
      // As in a race between the two, the writer is blamed and not the reader.
      if (!uses.at(events_[before].address).writes && is_unprotected(before) && is_unprotected(between))
        return function_in(frames_at(between));
      return function_in(spanning_frames(frames_at(before), frames_at(after)));
    }
    Stack after;
    if (gap.next < events_.size()) {
      after = frames_at(gap.next);
    } else if (gap.thread < trace_.threads.size()) {
      after = sites_.frames(trace_.threads[gap.thread].stack);
    }
    return function_in(spanning_frames(frames_at(gap.last), after));
  }

  const ClassModel& model_;
  const SiteTable& sites_;
  const Trace& trace_;
  const std::vector<Event>& events_;
};

Names blamed_methods(const ClassModel& model, const Symptom& symptom) {
  const std::vector<Step> calls = all_calls(model, symptom.scenario);
  Names names;
  for (const uint32_t call : symptom.verdict.blamed)
    names.insert(model.operations[calls[call].operation].qualified_name);
  if (!names.empty()) return names;
  const std::vector<std::string> methods = concurrent_methods(model, symptom.scenario);
  return {methods.begin(), methods.end()};
}

bool is_outside_harness(const Frame& frame) { return frame.origin == Origin::User; }

Response traced_replay(Worker& worker, const Symptom& symptom) {
  Request request = symptom.replay;
  request.plan.trace = true;
  return worker.run(request);
}

const Race& as_traced(const Race& race, const std::vector<Race>& races) {
  const auto same = std::ranges::find_if(races, [&](const Race& other) { return same_sites(race, other); });
  return same == races.end() ? race : *same;
}

Fault shown_fault(const SiteTable& sites, const Symptom& symptom, const std::vector<Race>& races,
                  const Trace& trace, const OwnCode& own) {
  if (symptom.race) return race_fault(as_traced(*symptom.race, races), sites, own);
  if (symptom.verdict.ruling == Ruling::Hangs || is_hang(symptom.kind)) {
    const bool spins = std::ranges::count(trace.threads, ThreadState::Spinning, &ThreadReport::state) > 0;
    return hang_fault(spins ? FindingKind::Livelock : symptom.kind, trace, sites, own);
  }
  if (symptom.verdict.ruling == Ruling::Fails) return failure_fault(symptom.outcome, sites, own);
  if (symptom.verdict.ruling != Ruling::Throws) return {.kind = symptom.kind};
  const uint32_t call = symptom.verdict.blamed.front();
  const std::optional<size_t> event = last_throw(trace, symptom.outcome, call);
  return thrown_fault(symptom.outcome.calls[call].text,
                      event ? sites.frames(stack_of(trace.events[*event], trace)) : Stack(), own);
}

}  // namespace

Fault fault_of(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom, const OwnCode& own) {
  const bool needs_trace = symptom.race || is_hang(symptom.kind) || symptom.verdict.ruling == Ruling::Throws;
  const Response response = needs_trace ? traced_replay(worker, symptom) : Response();
  return shown_fault(subject.sites(), symptom, response.races, response.trace,
                     own ? own : is_outside_harness);
}

Fault blame(const ClassUnderTest& subject, const Symptom& symptom, const std::vector<Race>& races,
            const Trace& trace) {
  const CulpritSearch search(subject, trace);
  Fault fault = shown_fault(subject.sites(), symptom, races, trace, is_outside_harness);
  Names names;
  if (symptom.race) {
    names = {search.of_race(as_traced(*symptom.race, races))};
  } else if (is_hang(fault.kind)) {
    names = search.failed_to_wake();
    names.insert(fault.places.begin(), fault.places.end());
  } else {
    names = {search.of_preemption(symptom.replay.plan.choices)};
    if (names.contains("")) names = {search.of_spurious_event(symptom.replay.plan.choices)};
    if (names.contains("")) names = {search.function_in(subject.sites().frames(symptom.outcome.stack))};
  }
  if (names.empty() || names.contains("")) names = blamed_methods(subject.model(), symptom);
  fault.places = {names.begin(), names.end()};
  // One missing lock can corrupt memory in every way.
  if (fault.kind == FindingKind::Crash || fault.kind == FindingKind::MemoryError) fault.manner.clear();
  fault.subject = subject.model().qualified_name;
  return fault;
}

Fault blame(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom) {
  const Response response = traced_replay(worker, symptom);
  return blame(subject, symptom, response.races, response.trace);
}

}  // namespace heddle
