#include "jobs/debug/debug.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "compiler/installation.h"
#include "heddle/abi/debugger.h"
#include "heddle/abi/wire.h"
#include "llvm/Support/Program.h"
#include "report/fault_event.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

struct Debuggee {
  Program program;
  DebugSession session;
};

uint64_t event_to_stop_at(const Finding& finding) {
  const Trace& trace = finding.execution->trace;
  const std::optional<uint64_t> event = fault_event(finding, Places(*finding.execution));
  if (!event) return kNoFaultEvent;
  // The runtime counts the events that the trace has dropped too.
  return *event >= trace.gap_at ? *event + trace.dropped : *event;
}

Debuggee prepare_debuggee(const ReplayOptions& replay, const SearchOptions& options) {
  Budget budget(options);
  const Schedule schedule = load_schedule(replay);
  const std::unique_ptr<Replayable> test = open_replay(schedule, options, budget);
  const ExecutionPtr execution = test->explorer().trace(test->request());
  const std::vector<Finding> findings = test->judge(execution);
  auto finding = std::ranges::find(findings, schedule.id, &Finding::id);
  if (finding == findings.end()) finding = std::ranges::find(findings, schedule.kind, &Finding::kind);
  if (finding == findings.end() || execution->divergence.diverged) {
    const std::string text = "the replay diverges from the schedule; plain `heddle replay` says where";
    if (replay.strict) throw Error(text);
    std::cerr << "heddle: " << text << '\n';
  }

  const Program& program = test->explorer().program();
  Debuggee debuggee = {program, {}};
  DebugSession& session = debuggee.session;
  session.request = execution->request;
  session.request.plan.trace = true;  // Events are what the program pauses at.
  session.request.plan.trace_limit = 2;
  session.arguments = program.arguments;
  session.arguments.insert(session.arguments.begin(), program.path);
  session.directory = program.directory;
  if (finding != findings.end() && finding->execution) {
    session.fault_event = event_to_stop_at(*finding);
    session.message = printable(finding->message);
  }
  return debuggee;
}

// Becomes gdb, which then owns the terminal and Ctrl-C. The session lives in a file that only gdb holds open.
[[noreturn]] void become_gdb(const Debuggee& debuggee) {
  const llvm::ErrorOr<std::string> gdb = llvm::sys::findProgramByName("gdb");
  if (!gdb) throw Error("gdb is not on PATH; install it, or use --launch with another debugger");
  const std::string bytes = wire::frame(debuggee.session);
  const int file = memfd_create("heddle-session", 0);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw Error(concat("cannot keep the session for gdb: ", std::strerror(errno)));
  }
  std::vector<std::string> words = {*gdb,
                                    "-quiet",
                                    "-ex",
                                    concat("set environment ", kSessionVariable, " /proc/self/fd/", file),
                                    "-x",
                                    (installation().resource_dir / "debugger" / "heddle.gdb").string(),
                                    "-ex",
                                    "run",
                                    absolute_path(debuggee.program.path)};
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(pointers.front(), pointers.data());
  throw Error(concat("cannot start ", *gdb, ": ", std::strerror(errno)));
}

}  // namespace

int debug(const DebugOptions& debugging, ReplayOptions replay, const SearchOptions& options) {
  const bool for_program = !debugging.session_for.empty();
  if (for_program && !read_schedule(replay.schedule).recipe) replay.program = debugging.session_for;
  Debuggee debuggee = prepare_debuggee(replay, options);
  if (debugging.launch && !debugging.gdb) {
    std::cout << kScheduleVariable << '=' << shell_quote(absolute_path(replay.schedule)) << ' '
              << shell_quote(debuggee.program.path) << '\n';
    return kExitClean;
  }
  // Its files stay, to be looked at.
  debuggee.session.confinement = confinement_for(debuggee.program);
  if (debugging.gdb) become_gdb(debuggee);
  if (std::error_code error;
      !std::filesystem::equivalent(debugging.session_for, debuggee.program.path, error)) {
    throw Error(concat("this schedule is for the harness ", debuggee.program.path, "; start that instead"));
  }
  std::cout << wire::frame(debuggee.session) << std::flush;
  return kExitClean;
}

}  // namespace heddle
