// How a program under a debugger learns which execution to make.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/abi/protocol.h"

namespace heddle {

// A file that holds one framed DebugSession. The program makes that one execution on kernel threads, with its
// real output.
inline constexpr const char* kSessionVariable = "HEDDLE_SESSION";
// A schedule file. The program gets the DebugSession from `heddle replay FILE --session-for ITSELF`.
inline constexpr const char* kScheduleVariable = "HEDDLE_SCHEDULE";

inline constexpr uint64_t kNoFaultEvent = UINT64_MAX;

struct DebugSession {
  Request request;
  std::vector<std::string> arguments;  // In place of the program's own, its name included.
  std::string directory;
  Confinement confinement;
  // For a fault that does not end the execution where it happens: the index of the event to stop at.
  uint64_t fault_event = kNoFaultEvent;
  std::string message;

  void fields(auto& visit) { visit(request, arguments, directory, confinement, fault_event, message); }
};

}  // namespace heddle
