#include "report/presentation.h"

#include <llvm/ADT/STLExtras.h>

#include "report/diagnose.h"
#include "report/fault_event.h"
#include "report/lanes.h"
#include "report/timeline.h"
#include "report/wait_graph.h"
#include "support/text.h"

namespace heddle {
namespace {

// A hang is described before its program is known, and so without the names of that program's globals.
void rename_awaited_objects(Finding& finding, const EventNames& names) {
  if (!ends_in_hang(*finding.execution)) return;
  const EventNames without_globals(*finding.execution);
  for (const ThreadId id : culprits_of_hang(finding.execution->trace)) {
    const std::string before = concat(names.thread(id), ' ', without_globals.stuck_text(id));
    const auto rename = [&](std::string& label) {
      if (label == before) label = concat(names.thread(id), ' ', names.stuck_text(id));
    };
    rename(finding.message);
    rename(finding.stack_label);
    for (LabelledStack& other : finding.other_stacks) rename(other.label);
  }
}

// A framework prints the path from wherever the compiler ran.
void complete_path_of_expectation(Finding& finding, const EventNames& names) {
  if (const std::optional<ExpectationEvents> expectation = expectation_events(finding, names.places()))
    finding.stack.front().file =
        names.place(finding.execution->trace.events[expectation->failure]).frame.file;
}

// Once `main` has returned, no stack is left to point into the source.
void add_last_place(Finding& finding, const EventNames& names) {
  const auto is_in_source = [](const Frame& frame) {
    return frame.origin == Origin::User && frame.line != 0;
  };
  if (finding.kind != FindingKind::Exit || llvm::any_of(finding.stack, is_in_source)) return;
  const Execution& execution = *finding.execution;
  for (const Event& event : llvm::reverse(execution.trace.events)) {
    if (event.thread != execution.outcome.thread || !is_in_source(names.place(event).frame)) continue;
    finding.other_stacks.push_back({names.thread(event.thread) + " was last seen at",
                                    execution.sites->frames(stack_of(event, execution.trace))});
    return;
  }
}

void explain_weak_accesses(Finding& finding, const EventNames& names) {
  constexpr size_t kMostExplained = 4;
  const std::vector<WeakEvents> accesses = find_weak_events(finding.execution->trace);
  if (accesses.empty()) return;
  finding.details["weak_accesses"] = static_cast<int64_t>(accesses.size());
  for (const WeakEvents& weak : llvm::ArrayRef(accesses).take_front(kMostExplained))
    finding.explanation.push_back(names.weak_text(weak));
  if (!finding.processors.empty()) finding.explanation.push_back(finding.processors);
}

}  // namespace

void present_execution(Finding& finding, Verbosity verbosity) {
  const EventNames names(*finding.execution, program_of(finding));
  rename_awaited_objects(finding, names);
  complete_path_of_expectation(finding, names);
  add_last_place(finding, names);
  explain_weak_accesses(finding, names);
  finding.interleaving = draw_lanes(finding, names, verbosity);
  if (const Lines graph = is_hang(finding.kind) ? draw_wait_graph(*finding.execution, names) : Lines();
      !graph.empty()) {
    finding.interleaving.emplace_back();
    llvm::append_range(finding.interleaving, graph);
  }
  finding.timelines = std::make_shared<Timelines>(timelines_of(finding, names, Extent::MainEvents));
}

}  // namespace heddle
