#include "report/fault_event.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>
#include <set>

#include "report/events.h"

namespace heddle {
namespace {

// A framework prints the last line of a macro's call, and the debug information has the first.
constexpr uint32_t kMostLinesOfExpectation = 20;

// A framework prints the path as the compiler was given it.
std::string path_ending(const std::string& printed) {
  llvm::StringRef ending = printed;
  while (ending.consume_front("../") || ending.consume_front("/")) {
  }
  return "/" + std::filesystem::path(ending.str()).lexically_normal().string();
}

std::vector<uint64_t> events_of_statement(const Frame& printed, const Trace& trace, const Places& places) {
  const std::string ending = path_ending(printed.file);
  std::vector<uint64_t> indices;
  uint32_t line = printed.line - std::min(printed.line, kMostLinesOfExpectation);
  for (const Event& event : trace.events) {
    const Frame& frame = places.of(event).frame;
    if (frame.line < line || frame.line > printed.line || frame.file.empty() ||
        !(frame.file == printed.file || frame.file.ends_with(ending)))
      continue;
    if (frame.line > line) indices.clear();
    line = frame.line;
    indices.push_back(index_in(trace, event));
  }
  return indices;
}

// The last event before another thread's, in the code where the finding points.
std::optional<uint64_t> event_at_stack(const Finding& finding, const Places& places) {
  const Trace& trace = finding.execution->trace;
  const Frame* wanted = user_frame(finding.stack);
  std::optional<uint64_t> on_line;
  std::optional<uint64_t> before_switch;
  for (uint64_t index = 0; index + 1 < trace.events.size(); ++index) {
    const Event& event = trace.events[index];
    const Frame& frame = places.of(event).frame;
    if (frame.function.empty()) continue;
    const bool is_wanted = wanted != nullptr && frame == *wanted;
    if (is_wanted) on_line = index;
    if (event.thread == trace.events[index + 1].thread) continue;
    if (is_wanted) return index;
    before_switch = index;
  }
  return on_line ? on_line : before_switch;
}

}  // namespace

std::optional<ExpectationEvents> expectation_events(const Finding& finding, const Places& places) {
  if (!is_expectation(finding) || finding.stack.empty()) return std::nullopt;
  const Trace& trace = finding.execution->trace;
  const std::vector<uint64_t> indices = events_of_statement(finding.stack.front(), trace, places);
  if (indices.empty()) return std::nullopt;

  // The statement may have run many times. Its first failure is the last time that it reaches new code, since
  // only a failure needs a message. The message takes memory, which a later pass is unlikely to be first at.
  const auto allocates = [&](uint64_t index) { return trace.events[index].kind == EventKind::Allocate; };
  const bool any_allocates = llvm::any_of(indices, allocates);
  std::set<std::pair<SiteId, ContextId>> reached;
  size_t failure = 0;
  for (const auto& [at, index] : llvm::enumerate(indices)) {
    const Event& event = trace.events[index];
    if ((allocates(index) || !any_allocates) && reached.emplace(event.site, event.context).second)
      failure = at;
  }
  ExpectationEvents found = {indices[failure], indices[failure]};
  for (size_t at = failure; at > 0 && indices[at - 1] + 1 == indices[at]; --at) {
    if (allocates(indices[at - 1])) found.message_start = indices[at - 1];
  }
  return found;
}

std::optional<uint64_t> fault_event(const Finding& finding, const Places& places) {
  if (const std::optional<ExpectationEvents> expectation = expectation_events(finding, places))
    return expectation->failure;
  if (finding.kind != FindingKind::DataRace && finding.execution->outcome.ending != Ending::Completed)
    return std::nullopt;
  return finding.key_events.empty() ? event_at_stack(finding, places) : std::ranges::max(finding.key_events);
}

}  // namespace heddle
