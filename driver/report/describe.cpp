#include "report/describe.h"

#include <algorithm>
#include <set>

#include "explore/names.h"
#include "report/event_names.h"
#include "report/expectation.h"
#include "support/text.h"

namespace heddle {
namespace {

using IdParts = std::vector<std::string>;

std::string cluster_id(FindingKind kind, const Methods& methods, IdParts place) {
  IdParts parts = std::move(place);
  if (!methods.empty()) parts = methods;
  std::ranges::sort(parts);
  return make_id(kind, parts);
}

std::string function_of(const Stack& stack) {
  const Frame* frame = user_frame(stack);
  return frame == nullptr ? "" : qualified_name(frame->function);
}

// Sites of a library that is loaded later are not yet in the table.
std::string site_key(SiteId id, const SiteTable& sites) {
  const SiteIdentity identity = sites.site(id).identity;
  return hex(identity != 0 ? identity : id);
}

// Without the values that a framework puts into its text.
std::string expectation_key(const FailedExpectation& expectation) {
  const std::vector<std::string_view> lines = lines_of(expectation.text);
  std::string key = expectation.test;
  for (size_t index = 0; index < std::min<size_t>(lines.size(), 2); ++index) key += lines[index];
  std::erase_if(key, [](unsigned char letter) { return std::isdigit(letter) != 0 || letter == '-'; });
  return key;
}

// Two checks in one function are two faults; two ways to crash in it are most likely one.
IdParts failure_place(const Outcome& outcome, const Stack& stack, const SiteTable& sites) {
  if (outcome.ending == Ending::Exit) return {function_of(stack), std::to_string(outcome.status)};
  const bool is_check = outcome.ending == Ending::Assertion || outcome.ending == Ending::Exception;
  if (!is_check) return {function_of(stack)};
  const auto in_user_code = std::ranges::find_if(outcome.stack, [&](SiteId id) {
    return std::ranges::count(sites.frames(id), Origin::User, &Frame::origin) > 0;
  });
  return {function_of(stack), in_user_code == outcome.stack.end() ? "" : site_key(*in_user_code, sites)};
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

bool is_stuck(const ThreadReport& thread) { return thread.state != ThreadState::Finished; }

bool waits_in_cycle(const Trace& trace, ThreadId start) {
  ThreadId at = start;
  for (size_t hops = 0; hops < trace.threads.size(); ++hops) {
    if (trace.threads[at].state != ThreadState::Blocked) return false;
    at = trace.threads[at].holder;
    if (at == start) return true;
    if (at >= trace.threads.size()) return false;
  }
  return false;
}

void describe_hang(const Execution& execution, Finding& finding) {
  const std::vector<ThreadId> threads = culprits_of_hang(execution.trace);
  if (threads.empty()) return;
  const EventNames names(execution);
  std::set<std::string> functions;
  for (const ThreadId id : threads) {
    Stack stack = execution.sites->frames(execution.trace.threads[id].stack);
    functions.insert(function_of(stack));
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
  finding.id = cluster_id(finding.kind, finding.methods, {functions.begin(), functions.end()});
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

std::vector<SiteId> access_stack(const RaceAccess& access) {
  return access.stack.empty() ? std::vector{access.site} : access.stack;
}

// The library's inner accesses all belong to the call that the user made.
std::string access_key(const Place& place) {
  return concat(qualified_name(place.frame.function), ' ', place.object);
}

std::string access_label(const RaceAccess& access, const Place& place, const EventNames& names) {
  return concat(names.thread(access.thread), access.atomic ? " atomically" : "",
                access.writes ? " writes " : " reads ", place.object.empty() ? "it" : place.object);
}

std::string raced_variable(const Execution& execution, const Race& race, const Place& later,
                           const Place& earlier) {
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

}  // namespace

std::optional<FindingKind> kind_of(const Outcome& outcome) {
  switch (outcome.ending) {
    case Ending::Crash: return FindingKind::Crash;
    case Ending::Assertion: return FindingKind::Assertion;
    case Ending::Exception: return FindingKind::Exception;
    case Ending::Exit:
      return find_failed_expectation(outcome.output) ? FindingKind::Assertion : FindingKind::Exit;
    case Ending::Blocked:
    case Ending::Deadlock: return FindingKind::Deadlock;
    case Ending::Livelock:
    case Ending::Obstructed: return FindingKind::Livelock;
    case Ending::MemoryError: return FindingKind::MemoryError;
    case Ending::Completed:
    case Ending::LimitReached:
    case Ending::Uncontrolled: break;
  }
  return std::nullopt;
}

Finding sketch_failure(const Outcome& outcome, const SiteTable& sites, const Methods& methods) {
  Finding finding;
  finding.kind = kind_of(outcome).value_or(FindingKind::Livelock);
  finding.message = outcome.message.empty() ? name_of(finding.kind) : std::string(trim(outcome.message));
  finding.methods = methods;
  finding.stack = sites.frames(outcome.stack);
  finding.count = outcome.count;
  IdParts place = failure_place(outcome, finding.stack, sites);
  if (const auto expectation =
          outcome.ending == Ending::Exit ? find_failed_expectation(outcome.output) : std::nullopt) {
    finding.message = expectation->text;
    finding.stack = {{expectation->test, expectation->file, expectation->line}};
    place = {expectation_key(*expectation)};
  }
  finding.id = cluster_id(finding.kind, methods, std::move(place));
  return finding;
}

Finding sketch_race(const Race& race, const SiteTable& sites, const Methods& methods) {
  Finding finding;
  finding.kind = FindingKind::DataRace;
  finding.message = "data race";
  finding.methods = methods;
  finding.stack = sites.frames(access_stack(race.later));
  finding.count = race.count;
  finding.id = cluster_id(finding.kind, methods,
                          {site_key(race.earlier.site, sites), site_key(race.later.site, sites)});
  return finding;
}

Finding describe(FindingKind kind, std::string message, const ExecutionPtr& execution,
                 const Methods& methods) {
  Finding finding;
  finding.kind = kind;
  finding.id = cluster_id(kind, methods, {message});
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
  finding.id = sketch.id;
  finding.stack = sketch.stack;
  finding.stack_label = EventNames(*execution).thread(outcome.thread) +
                        (outcome.ending == Ending::Exception ? " threw it" : " failed");
  if (outcome.ending == Ending::Exit && finding.kind == FindingKind::Assertion) {
    finding.stack_label = "the expectation";
  } else {
    // What the C++ library says of an escaped exception is the message already.
    finding.output = outcome.output.substr(0, outcome.output.rfind("terminate called after throwing"));
  }
  add_native_frames(execution->trace, finding.stack);
  if (is_hang(finding.kind)) describe_hang(*execution, finding);
  if (finding.kind == FindingKind::MemoryError) describe_block(*execution, finding);
  if (outcome.out_of_memory)
    finding.explanation.emplace_back(
        "An allocation was refused in this execution; --memory raises the limit.");
  return finding;
}

Finding describe_race(const ExecutionPtr& execution, const Race& race, const Methods& methods) {
  const SiteTable& sites = *execution->sites;
  const EventNames names(*execution);
  const Place later = place_of(access_stack(race.later), sites);
  const Place earlier = place_of(access_stack(race.earlier), sites);
  const std::string variable = raced_variable(*execution, race, later, earlier);
  Finding finding = describe(FindingKind::DataRace,
                             variable.empty() ? "data race" : "data race on " + variable, execution, methods);
  finding.id = cluster_id(finding.kind, methods, {access_key(earlier), access_key(later)});
  finding.variable = variable;
  finding.stack = sites.frames(access_stack(race.later));
  finding.stack_label = access_label(race.later, later, names);
  finding.other_stacks = {
      {"earlier, " + access_label(race.earlier, earlier, names), sites.frames(access_stack(race.earlier))}};
  for (const uint64_t event : {race.earlier.event, race.later.event}) {
    if (event < execution->trace.events.size()) finding.key_events.push_back(event);
  }
  finding.explanation = {race_explanation(*execution, race)};
  return finding;
}

std::vector<ThreadId> culprits_of_hang(const Trace& trace) {
  std::vector<ThreadId> in_cycle;
  std::vector<ThreadId> at_root;
  for (size_t index = 0; index < trace.threads.size(); ++index) {
    const auto id = static_cast<ThreadId>(index);
    const ThreadReport& thread = trace.threads[id];
    if (!is_stuck(thread) || thread.stack.empty()) continue;
    const bool follows = thread.state == ThreadState::Blocked && thread.holder < trace.threads.size() &&
                         is_stuck(trace.threads[thread.holder]);
    if (waits_in_cycle(trace, id)) in_cycle.push_back(id);
    if (!follows) at_root.push_back(id);
  }
  return in_cycle.empty() ? at_root : in_cycle;
}

bool same_sites(const Race& one, const Race& other) {
  return std::minmax(one.earlier.site, one.later.site) == std::minmax(other.earlier.site, other.later.site);
}

}  // namespace heddle
