// From what an execution showed to its Fault.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "explore/site_table.h"
#include "heddle/abi/protocol.h"
#include "report/fault.h"

namespace heddle {

// The frames of a class under test. With it, a fault does not depend on who calls the class, and is the same
// in a generated test as in a program. Without it, all of the user's code counts.
using OwnCode = std::function<bool(const Frame&)>;

// None for Completed, LimitReached and Uncontrolled. Blocked is a deadlock, and Obstructed a livelock.
std::optional<FindingKind> kind_of(const Outcome& outcome);

// For any ending with a kind but a hang. Needs no trace.
Fault failure_fault(const Outcome& outcome, const SiteTable& sites, const OwnCode& own = nullptr);
// For an exception that a generated test caught. `result` is CallResult::text.
Fault thrown_fault(const std::string& result, const Stack& thrown_at, const OwnCode& own);
// Exact if the race is from a traced execution; otherwise its earlier access has no callers.
Fault race_fault(const Race& race, const SiteTable& sites, const OwnCode& own = nullptr);
Fault hang_fault(FindingKind kind, const Trace& trace, const SiteTable& sites, const OwnCode& own = nullptr);

// The threads that a hang is about: those in a cycle, or else those that do not wait for a stuck one.
std::vector<ThreadId> culprits_of_hang(const Trace& trace);
bool waits_in_cycle(const Trace& trace, ThreadId start);
// Of a thread that spins: the stacks of its last events, the latest first.
std::vector<Stack> places_in_loop(const Trace& trace, const SiteTable& sites, ThreadId id);

// A function as a Fault names it. Lambdas are not numbered, since a new one would renumber the rest.
std::string stable_name(const Frame& frame);
// The innermost few functions of the user's, each once: "Bell::await < MailRoom::shred_and_wait".
std::string route_of(const Stack& stack, const OwnCode& own = nullptr);
// The calls that two stacks of one thread both lie in, down to the function in which they part.
Stack spanning_frames(const Stack& one, const Stack& other);

std::vector<SiteId> access_stack(const RaceAccess& access);
// Where a scenario's call last threw: an index into Trace::events.
std::optional<size_t> last_throw(const Trace& trace, const Outcome& outcome, uint32_t call);

}  // namespace heddle
