#include "jobs/reproduce/likeness.h"

#include <algorithm>

#include "report/describe.h"

namespace heddle {
namespace {

Likeness compare_paths(const Reproduction& reproduction, const TargetStack& pasted,
                       const std::vector<SiteId>& stack) {
  Likeness likeness{Resemblance::None, reproduction.code.path_of(stack)};
  const Agreement agreement = pasted.compare(likeness.path, reproduction.code);
  likeness.other_lines = agreement.other_lines > 0;
  if (!likeness.path.empty() && likeness.path[0].function == pasted.path[0].function) {
    likeness.resemblance = Resemblance::SameFunction;
  }
  if (!agreement.complete) return likeness;
  // A failure further in is the same only if the pasted line, or the lack of one, allows for lost frames.
  const bool further_in = likeness.path[0].function != pasted.path[0].function;
  if (agreement.doubtful_lines == 0 && !(further_in && likeness.other_lines)) {
    likeness.resemblance = further_in && pasted.path[0].line == 0 ? Resemblance::Likely : Resemblance::Same;
  } else if (!further_in) {
    likeness.resemblance = Resemblance::Likely;
  }
  return likeness;
}

Likeness at_most(Likeness likeness, Resemblance limit) {
  likeness.resemblance = std::min(likeness.resemblance, limit);
  return likeness;
}

Likeness failure_likeness(const Reproduction& reproduction, FindingKind kind,
                          const std::vector<SiteId>& stack) {
  const Stack innermost = stack.empty() ? Stack() : reproduction.subject.sites().frames(stack[0]);
  const bool in_library = !innermost.empty() && innermost[0].origin == Origin::System;
  const bool fits = shows_as(kind, reproduction.target.sign, in_library);
  return at_most(compare_paths(reproduction, reproduction.target.stacks[0], stack),
                 fits ? Resemblance::Same : Resemblance::SameFunction);
}

// A tool that names the misused block would have stopped at the first bad access too.
bool names_block(const FailureTarget& target) {
  return target.sign == FailureSign::MemoryError && (target.other_access || !target.allocating.empty());
}

Likeness bad_access_likeness(const Reproduction& reproduction, Worker& worker, const Symptom& symptom) {
  const FailureTarget& target = reproduction.target;
  Likeness best = failure_likeness(reproduction, symptom.kind, symptom.outcome.stack);
  if (best.resemblance == Resemblance::Same || !shows_as(symptom.kind, target.sign, false) ||
      names_block(target))
    return best;
  for (Consequence& later :
       consequences_of(reproduction.subject, worker, symptom, target.stacks[0].operations)) {
    Likeness likeness = compare_paths(reproduction, target.stacks[0], later.stack);
    const bool needs_lines =
        later.kind == Consequence::Kind::Allocator || best.resemblance == Resemblance::Likely;
    if (likeness.resemblance < (needs_lines ? Resemblance::Same : Resemblance::Likely)) continue;
    likeness.consequence = std::move(later);
    // A failure at the pasted frame itself may still turn up.
    return at_most(std::move(likeness), Resemblance::Likely);
  }
  return best;
}

Likeness throw_likeness(const Reproduction& reproduction, const CallResult& result, const Trace& trace,
                        uint32_t call) {
  std::vector<SiteId> stack;
  bool inside = false;
  for (const Event& event : trace.events) {
    if (event.thread != result.thread) continue;
    if (event.kind == EventKind::CallBegin) inside = event.value == call;
    if (inside && event.kind == EventKind::Throw) stack = stack_of(event, trace);
  }
  const bool same_type = names_exception(result.text, reproduction.target.exception);
  return at_most(failure_likeness(reproduction, FindingKind::Exception, stack),
                 same_type ? Resemblance::Same : Resemblance::SameFunction);
}

// A dump also shows bystanders that merely queue up behind the hang, so a test need not have all its threads.
// But no thread of the test may be stuck where none of the dump is.
Likeness hang_likeness(const Reproduction& reproduction, const Trace& trace) {
  std::vector<Likeness> stuck;
  for (const ThreadReport& thread : trace.threads) {
    if (thread.state == ThreadState::Finished || reproduction.code.path_of(thread.stack).empty()) continue;
    std::vector<Likeness> options;
    for (const TargetStack& pasted : reproduction.target.stacks)
      options.push_back(compare_paths(reproduction, pasted, thread.stack));
    stuck.push_back(std::ranges::max(options, {}, &Likeness::resemblance));
  }
  if (stuck.empty()) return {};
  const auto [worst, best] = std::ranges::minmax(stuck, {}, &Likeness::resemblance);
  if (!shows_as(FindingKind::Deadlock, reproduction.target.sign, false))
    return at_most(best, Resemblance::SameFunction);
  if (reproduction.target.stacks.size() == 1) return best;
  return at_most(best, std::max(worst.resemblance, Resemblance::SameFunction));
}

// Which of the two accesses came first is chance.
Likeness race_likeness(const Reproduction& reproduction, const Race& race) {
  const FailureTarget& target = reproduction.target;
  const auto compare = [&](const RaceAccess& first, const RaceAccess& second) {
    Likeness likeness = compare_paths(reproduction, target.stacks[0], first.stack);
    if (!target.other_access) return likeness;
    const Resemblance other = compare_paths(reproduction, *target.other_access, second.stack).resemblance;
    return at_most(likeness, std::max(other, Resemblance::SameFunction));
  };
  return std::ranges::max({compare(race.later, race.earlier), compare(race.earlier, race.later)}, {},
                          &Likeness::resemblance);
}

}  // namespace

// One fault shows differently under different tools: what is a use after free here may be a wild pointer
// under gdb, or an abort in the allocator.
bool shows_as(FindingKind kind, FailureSign sign, bool in_library) {
  const bool bad_memory = kind == FindingKind::Crash || kind == FindingKind::MemoryError;
  const bool hangs = kind == FindingKind::Deadlock || kind == FindingKind::Livelock;
  switch (sign) {
    case FailureSign::Hang: return hangs;
    case FailureSign::Race: return kind == FindingKind::DataRace;
    case FailureSign::Exception: return kind == FindingKind::Exception;
    case FailureSign::Assertion: return kind == FindingKind::Assertion;
    case FailureSign::Crash:
    case FailureSign::UndefinedBehavior:
    case FailureSign::MemoryError: return bad_memory || (kind == FindingKind::Assertion && in_library);
    case FailureSign::Abort:
      return bad_memory || kind == FindingKind::Assertion || kind == FindingKind::Exception;
    case FailureSign::Unknown: return kind <= FindingKind::Exit;
  }
  return false;
}

bool names_exception(const std::string& text, const std::string& type) {
  return text.find(type.substr(type.rfind(':') + 1)) != std::string::npos;
}

Likeness likeness_of(const Reproduction& reproduction, Worker& worker, const Symptom& symptom) {
  const FailureSign sign = reproduction.target.sign;
  const Ruling ruling = symptom.verdict.ruling;
  if (symptom.race && sign != FailureSign::Race)
    return failure_likeness(reproduction, symptom.kind, symptom.race->later.stack);
  if (symptom.kind == FindingKind::MemoryError) return bad_access_likeness(reproduction, worker, symptom);
  if (ruling == Ruling::Fails && symptom.kind != FindingKind::Deadlock &&
      symptom.kind != FindingKind::Livelock) {
    return failure_likeness(reproduction, symptom.kind, symptom.outcome.stack);
  }
  if (!symptom.race && !shows_as(symptom.kind, sign, false)) return {};
  Request traced = symptom.replay;
  traced.plan.trace = true;
  const Response response = worker.run(traced);
  if (symptom.race) {
    const auto race = std::ranges::find_if(
        response.races, [&](const Race& other) { return same_sites(other, *symptom.race); });
    return race == response.races.end() ? Likeness() : race_likeness(reproduction, *race);
  }
  if (ruling != Ruling::Throws) return hang_likeness(reproduction, response.trace);
  std::vector<Likeness> throws{{}};
  for (const uint32_t call : symptom.verdict.blamed) {
    throws.push_back(throw_likeness(reproduction, symptom.outcome.calls[call], response.trace, call));
  }
  return std::ranges::max(throws, {}, &Likeness::resemblance);
}

Likeness sequential_likeness(const Reproduction& reproduction, const Outcome& outcome, const Trace& trace,
                             uint32_t call) {
  if (call >= outcome.calls.size()) return {};
  if (outcome.calls[call].status == CallStatus::Threw) {
    // Methods throw by design, so one that throws at another line of the function proves nothing.
    const Likeness likeness = throw_likeness(reproduction, outcome.calls[call], trace, call);
    return likeness.other_lines ? Likeness() : likeness;
  }
  if (outcome.ending == Ending::Blocked) {
    // Waiting for another call is by design; waiting for a lock of one's own is not.
    const bool locks_itself = !trace.threads.empty() && trace.threads[0].holder == 0;
    return locks_itself ? hang_likeness(reproduction, trace) : Likeness();
  }
  const std::optional<FindingKind> kind = kind_of(outcome);
  // With threads of the class's own, even one call is concurrent.
  if (!kind || outcome.threads > 0) return {};
  // Generated calls break a class's rules in many ways, and most of those crash. So one counts only at the
  // pasted line; and a tool that names the misused block saw no null pointer.
  const FailureTarget& target = reproduction.target;
  const Likeness likeness = failure_likeness(reproduction, *kind, outcome.stack);
  const bool is_elsewhere = likeness.other_lines && likeness.path[0].line != target.stacks[0].path[0].line;
  const bool differs = is_elsewhere || (names_block(target) && kind != FindingKind::MemoryError);
  return at_most(likeness, differs ? Resemblance::SameFunction : Resemblance::Same);
}

}  // namespace heddle
