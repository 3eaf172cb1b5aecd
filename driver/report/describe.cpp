#include "report/describe.h"

#include <algorithm>
#include <map>

#include "explore/names.h"
#include "report/event_names.h"
#include "report/expectation.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// Within one build, outcomes with the same key show the same fault. Several keys may lead to one fault.
std::string sketch_key(const Outcome& outcome, const Finding& sketch) {
  if (sketch.kind == FindingKind::Livelock) return route_of(sketch.stack);
  if (outcome.ending == Ending::Exit && sketch.kind == FindingKind::Assertion) return id_of(sketch.fault);
  // The message of an abort or an exception may hold any value, so its callers stand in for it.
  const bool is_told_by_callers = sketch.kind == FindingKind::Deadlock ||
                                  (sketch.kind == FindingKind::Assertion && outcome.message == "abort") ||
                                  sketch.kind == FindingKind::Exit;
  if (sketch.kind == FindingKind::Crash || sketch.kind == FindingKind::MemoryError ||
      sketch.kind == FindingKind::Misuse)
    return id_of(sketch.fault);
  std::string key = outcome.message.starts_with("assertion failed: ") ? outcome.message : "";
  int frames = is_told_by_callers ? 3 : 1;
  for (const Frame& frame : sketch.stack) {
    if (frame.origin == Origin::User && frames-- > 0) key += concat(frame.function, ':', frame.line, '\n');
  }
  return concat(key, outcome.status, ' ', outcome.waiters);
}

void add_native_frames(const Trace& trace, Stack& stack) {
  Stack frames;
  for (const Symbol& symbol : trace.native_frames) {
    const std::string function = symbol.name.empty() ? "0x" + hex(symbol.address) : demangle(symbol.name);
    frames.push_back({function, symbol.file, symbol.line,
                      symbol.line == 0 ? Origin::System : origin_of(function, symbol.file)});
  }
  stack.insert(stack.begin(), frames.begin(), frames.end());
}

void describe_hang(const Execution& execution, Finding& finding) {
  set_fault(finding, hang_fault(finding.kind, execution.trace, *execution.sites));
  const std::vector<ThreadId> threads = culprits_of_hang(execution.trace);
  if (threads.empty()) return;
  const EventNames names(execution);
  for (const ThreadId id : threads) {
    Stack stack = execution.sites->frames(execution.trace.threads[id].stack);
    finding.other_stacks.push_back({concat(names.thread(id), ' ', names.stuck_text(id)), std::move(stack)});
  }
  finding.stack = finding.other_stacks.front().stack;
  finding.stack_label = finding.other_stacks.front().label;
  finding.other_stacks.erase(finding.other_stacks.begin());
  const bool is_cycle = threads.size() > 1 && waits_in_cycle(execution.trace, threads.front());
  if (execution.outcome.ending != Ending::Obstructed) {
    finding.message = is_cycle ? concat(threads.size(), " threads wait for each other") : finding.stack_label;
  }
  finding.variable = place_of(execution.trace.threads[threads.front()].stack, *execution.sites).object;
}

void describe_block(const Execution& execution, Finding& finding) {
  const Outcome& outcome = execution.outcome;
  const std::vector<Event>& events = execution.trace.events;
  finding.variable = place_of(outcome.stack, *execution.sites).object;
  for (size_t index = events.size(); index-- > 0;) {
    const Event& event = events[index];
    if (event.address != outcome.address ||
        (event.kind != EventKind::Free && event.kind != EventKind::Allocate))
      continue;
    const char* deed = event.kind == EventKind::Free ? " freed the block" : " allocated the block";
    finding.other_stacks.push_back({EventNames(execution).thread(event.thread) + deed,
                                    execution.sites->frames(stack_of(event, execution.trace))});
    finding.key_events.push_back(index);
    return;
  }
  if (outcome.other_site != kNoSite) {
    finding.other_stacks.push_back(
        {"the block was freed or allocated", execution.sites->frames(outcome.other_site)});
  }
}

// That counts as a write at the call that started the thread.
bool ends_thread_locals(const RaceAccess& access, const Trace& trace) {
  return access.writes && std::ranges::any_of(trace.events, [&](const Event& event) {
           return event.kind == EventKind::Create && event.site == access.site &&
                  event.value == access.thread;
         });
}

std::string access_label(const RaceAccess& access, const Place& place, const Execution& execution) {
  const std::string thread = EventNames(execution).thread(access.thread);
  const std::string object = place.object.empty() ? "it" : place.object;
  const Site site = execution.sites->site(access.site);
  if (ends_thread_locals(access, execution.trace))
    return thread + " ends, and its thread-locals with it; it was started";
  if ((site.flags & kSiteEndsVariable) != 0) return concat(thread, " leaves the scope of ", object);
  if (access.atomic && site.kind == SiteKind::Call) return concat(thread, " uses ", object);
  return concat(thread, access.atomic ? " atomically" : "", access.writes ? " writes " : " reads ", object);
}

std::string raced_variable(const Execution& execution, const Race& race, const Place& later,
                           const Place& earlier) {
  // Its number may differ from schedule to schedule.
  if (std::ranges::count(execution.trace.kernel_objects, race.address, &Symbol::address) > 0)
    return "a descriptor";
  if (!later.object.empty()) return later.object;
  if (!earlier.object.empty()) return earlier.object;
  const auto global = std::ranges::find(execution.trace.globals, race.address, &Symbol::address);
  return global == execution.trace.globals.end() ? "" : global->name;
}

std::string race_explanation(const Execution& execution, const Race& race) {
  const std::vector<Event>& events = execution.trace.events;
  std::string text =
      "Nothing orders the two accesses marked ▶: no common lock, no release and acquire, no join.";
  const auto is_relaxed = [](const Event& event) {
    return event.kind >= EventKind::AtomicLoad && is_access(event.kind) && event.order == 0;
  };
  if (race.earlier.event >= race.later.event || race.later.event >= events.size()) return text;
  // Look for a message from the one thread to the other that was meant to order them.
  std::map<uint64_t, const Event*> stores;
  for (uint64_t index = race.earlier.event; index < race.later.event; ++index) {
    const Event& event = events[index];
    if (event.kind < EventKind::AtomicLoad || !is_access(event.kind)) continue;
    if (event.thread == race.earlier.thread && is_write(event.kind)) stores[event.address] = &event;
    const auto store = stores.find(event.address);
    if (event.thread != race.later.thread || store == stores.end() ||
        !(is_relaxed(event) || is_relaxed(*store->second)))
      continue;
    const std::string name = EventNames(execution).object(event);
    return concat(text, " The threads do communicate through ", name.empty() ? "an atomic" : name,
                  ", but a relaxed access orders nothing else.");
  }
  return text;
}

std::string library_explanation(const Race& race) {
  const std::string name = file_name(race.library);
  return concat(
      "Nothing that Heddle sees orders the two accesses marked ▶. But both threads have been in code of ",
      name,
      " that has no instrumentation, and it may have ordered them. To settle it, build that code "
      "with heddle-cc. If you know that it does, say so with __tsan_release before the one call and "
      "__tsan_acquire after the other.");
}

void note_volatile(const Race& race, const SiteTable& sites, Finding& finding) {
  const auto serves_as_atomic = [&](const RaceAccess& access) {
    return access.atomic || (sites.site(access.site).flags & kSiteIsVolatile) != 0;
  };
  if (!serves_as_atomic(race.earlier) || !serves_as_atomic(race.later)) return;
  finding.details[kIsVolatile] = true;
  finding.explanation.emplace_back(
      "A volatile variable serves as an atomic here, but orders nothing. Other such races are listed with "
      "it.");
}

void describe_misuse(const Execution& execution, Finding& finding) {
  const Outcome& outcome = execution.outcome;
  finding.variable = place_of(outcome.stack, *execution.sites).object;
  finding.stack_label = EventNames(execution).thread(outcome.thread) + " made the call";
  finding.explanation.emplace_back("POSIX leaves this undefined.");
}

}  // namespace

Finding sketch_failure(const Outcome& outcome, const SiteTable& sites, const Methods& methods) {
  Finding finding;
  finding.kind = kind_of(outcome).value_or(FindingKind::Livelock);
  finding.message = outcome.message.empty() ? name_of(finding.kind) : std::string(trim(outcome.message));
  finding.methods = methods;
  finding.stack = sites.frames(outcome.stack);
  finding.count = outcome.count;
  if (const auto expectation =
          outcome.ending == Ending::Exit ? find_failed_expectation(outcome.output) : std::nullopt) {
    finding.message = expectation->text;
    finding.stack = {{expectation->test, expectation->file, expectation->line}};
  }
  set_fault(finding, is_hang(finding.kind) ? Fault{.kind = finding.kind, .places = {route_of(finding.stack)}}
                                           : failure_fault(outcome, sites));
  finding.id = make_id(finding.kind, {"sketch", sketch_key(outcome, finding)});
  return finding;
}

Finding sketch_race(const Race& race, const SiteTable& sites, const Methods& methods) {
  Finding finding;
  finding.kind = FindingKind::DataRace;
  finding.variable = place_of(access_stack(race.later), sites).object;
  finding.message = finding.variable.empty() ? "data race" : "data race on " + finding.variable;
  finding.other_stacks = {{"earlier", sites.frames(access_stack(race.earlier))}};
  finding.methods = methods;
  finding.stack = sites.frames(access_stack(race.later));
  finding.count = race.count;
  set_fault(finding, race_fault(race, sites));
  note_volatile(race, sites, finding);
  const auto [low, high] = std::minmax(race.earlier.site, race.later.site);
  finding.id = make_id(finding.kind, {"sketch", concat(low, ' ', high)});
  return finding;
}

Finding describe(FindingKind kind, std::string message, const ExecutionPtr& execution,
                 const Methods& methods) {
  Finding finding;
  Fault fault = {.kind = kind, .places = methods, .manner = methods.empty() ? message : ""};
  std::ranges::sort(fault.places);
  set_fault(finding, std::move(fault));
  finding.message = std::move(message);
  finding.methods = methods;
  finding.threads = execution->outcome.threads;
  finding.preemptions = count_preemptions(execution->outcome.choices);
  finding.execution = execution;
  return finding;
}

Finding describe_failure(const ExecutionPtr& execution, const Methods& methods) {
  const Outcome& outcome = execution->outcome;
  const Finding sketch = sketch_failure(outcome, *execution->sites, methods);
  Finding finding = describe(sketch.kind, sketch.message, execution, methods);
  set_fault(finding, sketch.fault);
  finding.stack = sketch.stack;
  finding.stack_label = EventNames(*execution).thread(outcome.thread) +
                        (outcome.ending == Ending::Exception ? " threw it" : " failed");
  if (outcome.ending == Ending::Exit && finding.kind == FindingKind::Assertion) {
    finding.stack_label = kExpectationLabel;
  } else {
    // What the C++ library says of an escaped exception is the message already.
    finding.output = outcome.output.substr(0, outcome.output.rfind("terminate called after throwing"));
  }
  add_native_frames(execution->trace, finding.stack);
  if (is_hang(finding.kind)) describe_hang(*execution, finding);
  if (finding.kind == FindingKind::MemoryError) describe_block(*execution, finding);
  if (finding.kind == FindingKind::Misuse) describe_misuse(*execution, finding);
  if (outcome.out_of_memory)
    finding.explanation.emplace_back(
        "An allocation was refused in this execution; --memory raises the limit.");
  return finding;
}

Finding describe_race(const ExecutionPtr& execution, const Race& race, const Methods& methods) {
  const SiteTable& sites = *execution->sites;
  const Place later = place_of(access_stack(race.later), sites);
  const Place earlier = place_of(access_stack(race.earlier), sites);
  const std::string variable = raced_variable(*execution, race, later, earlier);
  Finding finding = describe(FindingKind::DataRace,
                             variable.empty() ? "data race" : "data race on " + variable, execution, methods);
  set_fault(finding, race_fault(race, sites));
  finding.variable = variable;
  finding.stack = sites.frames(access_stack(race.later));
  finding.stack_label = access_label(race.later, later, *execution);
  finding.other_stacks = {{"earlier, " + access_label(race.earlier, earlier, *execution),
                           sites.frames(access_stack(race.earlier))}};
  for (const uint64_t event : {race.earlier.event, race.later.event}) {
    if (event < execution->trace.events.size()) finding.key_events.push_back(event);
  }
  finding.explanation = {race.library.empty() ? race_explanation(*execution, race)
                                              : library_explanation(race)};
  note_volatile(race, sites, finding);
  if (!race.library.empty()) finding.details["unseen_library"] = file_name(race.library);
  return finding;
}

bool same_sites(const Race& one, const Race& other) {
  return std::minmax(one.earlier.site, one.later.site) == std::minmax(other.earlier.site, other.later.site);
}

}  // namespace heddle
