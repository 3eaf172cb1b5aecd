// An execution as rows of text, one for each event that is shown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/event_names.h"
#include "report/finding.h"

namespace heddle {

struct Row {
  enum class Kind : uint8_t {
    Event,
    Key,      // An event that the finding is about.
    Call,     // The start or the end of a scenario's call.
    Failure,  // How a thread ended.
    Gap,      // Events that are left out.
  };

  Kind kind = Kind::Event;
  ThreadId thread = kNoThread;  // None for a gap that spans threads.
  std::string text;
  Frame frame = {};
  bool in_call = false;
  uint32_t step = 0;
};

enum class Verbosity : uint8_t { Short, EveryEvent };

// The path of the program that made the finding's execution; empty if that is a class's harness.
std::string program_of(const Finding& finding);

// The finding must have an execution.
std::vector<Row> interleaving_of(const Finding& finding, const EventNames& names, Verbosity verbosity);

// The rows after the last event: the failing thread's fault, or what each stuck thread waits for.
std::vector<Row> ending_of(const Finding& finding, const Execution& execution, const EventNames& names);

// What a CallBegin or a CallEnd says: "a.withdraw(10)", "→ true". Empty if the finding does not name the
// call.
std::string call_text(const Finding& finding, const Execution& execution, const Event& event);

}  // namespace heddle
