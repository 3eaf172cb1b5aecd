// Whether a failure that the search met is the one that was pasted.
#pragma once

#include <optional>
#include <string>

#include "jobs/reproduce/consequences.h"
#include "jobs/reproduce/target.h"

namespace heddle {

enum class Resemblance : uint8_t {
  None,
  SameFunction,  // It fails where the pasted one does, but in another way, at another line or by another
                 // route.
  // The same but for lines that do hold code, so either they have drifted or it is a neighbouring fault.
  // It counts if nothing better turns up.
  Likely,
  Same,
};

struct Likeness {
  Resemblance resemblance = Resemblance::None;
  CodePath path;
  bool other_lines = false;
  // If it is not the symptom that is alike, but what it leads to.
  std::optional<Consequence> consequence = {};
};

// What every part of the search works with.
struct Reproduction {
  const ClassUnderTest& subject;
  const CodeIndex& code;
  const FailureTarget& target;
};

// Whether another tool would show a failure of this kind so. `in_library` is where it stopped.
bool shows_as(FindingKind kind, FailureSign sign, bool in_library);
// Any text names an empty type.
bool names_exception(const std::string& text, const std::string& type);

// Replays the symptom with a trace if its outcome does not say enough. For tasks too.
Likeness likeness_of(const Reproduction& reproduction, Worker& worker, const Symptom& symptom);

// For a call that ran alone: `call` is its index, and the trace is that run's.
Likeness sequential_likeness(const Reproduction& reproduction, const Outcome& outcome, const Trace& trace,
                             uint32_t call);

}  // namespace heddle
