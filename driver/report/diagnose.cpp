#include "report/diagnose.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

#include "explore/names.h"
#include "report/event_names.h"
#include "report/expectation.h"
#include "report/manner.h"
#include "support/text.h"

namespace heddle {
namespace {

// Enough to look past a helper that waits for its callers, and too few to reach most tests' own functions.
constexpr size_t kRouteFunctions = 3;
// A thread is taken for spinning only after more rounds than this.
constexpr size_t kEventsOfALoop = 64;
// The sites of one function stand together in the table.
constexpr SiteId kNearbySites = 4096;

bool counts(const Frame& frame, const OwnCode& own) {
  return own ? own(frame) : frame.origin == Origin::User;
}

std::string innermost_function(const Stack& stack, const OwnCode& own) {
  const auto frame = std::ranges::find_if(stack, [&](const Frame& one) { return counts(one, own); });
  if (frame != stack.end()) return stable_name(*frame);
  return own || stack.empty() ? "" : stable_name(stack.front());
}

// "head_->next" gives "next". How the owner is spelled depends on the caller that the code was inlined into.
std::string member_name(llvm::StringRef object) {
  object = object.split('[').first.rtrim(')');
  return object.substr(object.find_last_of(".>*&(") + 1).str();
}

std::vector<std::string> unless_empty(std::string place) {
  return place.empty() ? std::vector<std::string>() : std::vector{std::move(place)};
}

// Tells apart the checks of one function that read alike. 0 for the first of them.
size_t earlier_checks_alike(SiteId id, const SiteTable& sites) {
  const Site check = sites.site(id);
  std::set<uint32_t> lines;
  for (SiteId other = id - std::min(id, kNearbySites); other < id + kNearbySites; ++other) {
    const Site site = sites.site(other);
    if (site.line < check.line && site.callee == check.callee && site.function == check.function &&
        site.object == check.object)
      lines.insert(site.line);
  }
  return lines.size();
}

bool prints(std::string_view callee) {
  return llvm::is_contained({"printf", "fprintf", "vfprintf", "__printf_chk", "__fprintf_chk", "puts",
                             "fputs", "fwrite", "perror", "fflush"},
                            callee) ||
         demangle(callee).find("operator<<") != std::string::npos;
}

// As a check macro does: the last line of the output is then about this failure.
bool follows_a_print(SiteId id, const SiteTable& sites) {
  constexpr SiteId kSitesBetween = 3;
  constexpr uint32_t kLinesBetween = 3;
  const Site check = sites.site(id);
  for (SiteId other = id - std::min(id, kSitesBetween); other < id; ++other) {
    const Site site = sites.site(other);
    if (site.function == check.function && check.line - site.line <= kLinesBetween && prints(site.callee))
      return true;
  }
  return false;
}

// What more there is to tell a call of assert, abort or exit from the others in its function.
std::string check_mark(const Outcome& outcome, const SiteTable& sites) {
  if (outcome.stack.empty()) return "";
  const SiteId id = outcome.stack.front();
  const Site site = sites.site(id);
  if (llvm::is_contained({"abort", "exit", "_exit", "_Exit"}, site.callee)) {
    const std::string words = last_words(outcome.output);
    if (!words.empty() && follows_a_print(id, sites)) return ": " + words;
  } else if (site.callee != "__assert_fail" || site.object.empty()) {
    return "";
  }
  const size_t earlier = earlier_checks_alike(id, sites);
  return earlier == 0 ? "" : concat(" #", earlier + 1);
}

bool is_stuck(const ThreadReport& thread) { return thread.state != ThreadState::Finished; }

// The function that holds one lock of the cycle and asks for the next, however the locks are wrapped.
Stack frames_of_cycle(const Trace& trace, const SiteTable& sites, ThreadId id) {
  const Stack waiting = sites.frames(trace.threads[id].stack);
  const auto is_wanted = [&](uint64_t lock) {
    return std::ranges::any_of(trace.threads, [&](const ThreadReport& other) {
      return other.holder == id && other.waits_for == lock;
    });
  };
  for (const Event& event : llvm::reverse(trace.events)) {
    if (event.thread != id || event.kind != EventKind::Lock || !is_wanted(event.address)) continue;
    const Stack both = spanning_frames(waiting, sites.frames(stack_of(event, trace)));
    return std::ranges::count(both, Origin::User, &Frame::origin) > 0 ? both : waiting;
  }
  return waiting;
}

// The function that holds the loop, wherever in it the thread was stopped.
Stack frames_of_loop(const Trace& trace, const SiteTable& sites, ThreadId id) {
  Stack loop = sites.frames(trace.threads[id].stack);
  for (const Stack& stack : places_in_loop(trace, sites, id)) {
    Stack both = spanning_frames(loop, stack);
    if (std::ranges::count(both, Origin::User, &Frame::origin) == 0) break;
    loop = std::move(both);
  }
  return loop;
}

std::string stuck_place(const Trace& trace, const SiteTable& sites, ThreadId id, const OwnCode& own) {
  const ThreadReport& thread = trace.threads[id];
  if (thread.state != ThreadState::Blocked) return route_of(frames_of_loop(trace, sites, id), own);
  const std::string function = waits_in_cycle(trace, id)
                                   ? innermost_function(frames_of_cycle(trace, sites, id), own)
                                   : route_of(sites.frames(thread.stack), own);
  const std::string object = member_name(place_of(thread.stack, sites).object);
  return function.empty() || object.empty() ? function : concat(function, " on ", object);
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
    case Ending::Misuse: return FindingKind::Misuse;
    case Ending::Completed:
    case Ending::LimitReached:
    case Ending::Uncontrolled: break;
  }
  return std::nullopt;
}

Fault failure_fault(const Outcome& outcome, const SiteTable& sites, const OwnCode& own) {
  const FindingKind kind = kind_of(outcome).value_or(FindingKind::Crash);
  if (const auto expectation =
          outcome.ending == Ending::Exit ? find_failed_expectation(outcome.output) : std::nullopt) {
    return {.kind = kind,
            .places = unless_empty(own ? "" : expectation->test),
            .manner = what_was_expected(expectation->text)};
  }
  const Stack stack = sites.frames(outcome.stack);
  if (own && kind == FindingKind::Exception) return thrown_fault(outcome.message, stack, own);
  return {.kind = kind,
          .places = unless_empty(innermost_function(stack, own)),
          .manner = manner_of(kind, trim(outcome.message)) + check_mark(outcome, sites)};
}

Fault thrown_fault(const std::string& result, const Stack& thrown_at, const OwnCode& own) {
  return {.kind = FindingKind::Exception,
          .places = unless_empty(innermost_function(thrown_at, own)),
          .manner = thrown_type(result)};
}

// The library's inner accesses all belong to the call that the user made.
Fault race_fault(const Race& race, const SiteTable& sites, const OwnCode& own) {
  Fault fault = {.kind = FindingKind::DataRace};
  for (const RaceAccess* access : {&race.earlier, &race.later}) {
    const Place place = place_of(access_stack(*access), sites);
    if (!own) {
      fault.places.push_back(concat(stable_name(place.frame), ' ', place.object));
    } else if (const std::string function = innermost_function(sites.frames(access_stack(*access)), own);
               !function.empty()) {
      fault.places.push_back(concat(function, ' ', member_name(place.object)));
    }
  }
  std::ranges::sort(fault.places);
  return fault;
}

Fault hang_fault(FindingKind kind, const Trace& trace, const SiteTable& sites, const OwnCode& own) {
  std::vector<ThreadId> threads = culprits_of_hang(trace);
  // A class's own thread may be stuck alike whichever method waits to join it.
  for (size_t id = 0; own && id < trace.threads.size(); ++id) {
    const ThreadReport& thread = trace.threads[id];
    if (thread.state == ThreadState::Blocked && thread.waits_in == EventKind::Join)
      threads.push_back(static_cast<ThreadId>(id));
  }
  std::set<std::string> places;
  for (const ThreadId id : threads) places.insert(stuck_place(trace, sites, id, own));
  places.erase("");
  return {.kind = kind, .places = {places.begin(), places.end()}};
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

std::vector<Stack> places_in_loop(const Trace& trace, const SiteTable& sites, ThreadId id) {
  std::vector<Stack> stacks;
  for (const Event& event : llvm::reverse(trace.events)) {
    if (stacks.size() == kEventsOfALoop) break;
    if (event.thread == id && event.site != kNoSite) stacks.push_back(sites.frames(stack_of(event, trace)));
  }
  return stacks;
}

std::string stable_name(const Frame& frame) { return short_name(qualified_name(frame.function)); }

std::string route_of(const Stack& stack, const OwnCode& own) {
  std::vector<std::string> names;
  std::string outermost;
  for (const Frame& frame : stack) {
    if (!counts(frame, own)) continue;
    outermost = stable_name(frame);
    if (names.size() < kRouteFunctions && !llvm::is_contained(names, outermost)) names.push_back(outermost);
  }
  // In a class that is the method that was called, however deep its helpers go.
  if (own && !names.empty() && !llvm::is_contained(names, outermost)) names.push_back(outermost);
  return join(names, " < ");
}

Stack spanning_frames(const Stack& one, const Stack& other) {
  auto [ours, theirs] = std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend());
  if (ours != one.rend() && theirs != other.rend() && ours->function == theirs->function) ++ours;
  return {ours.base(), one.end()};
}

std::vector<SiteId> access_stack(const RaceAccess& access) {
  return access.stack.empty() ? std::vector{access.site} : access.stack;
}

std::optional<size_t> last_throw(const Trace& trace, const Outcome& outcome, uint32_t call) {
  std::optional<size_t> last;
  bool inside = false;
  for (size_t index = 0; index < trace.events.size(); ++index) {
    const Event& event = trace.events[index];
    if (event.thread != outcome.calls[call].thread) continue;
    if (event.kind == EventKind::CallBegin) inside = event.value == call;
    if (inside && event.kind == EventKind::Throw) last = index;
  }
  return last;
}

}  // namespace heddle
