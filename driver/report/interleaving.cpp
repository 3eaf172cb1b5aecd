#include "report/interleaving.h"

#include <algorithm>
#include <set>

#include "report/describe.h"
#include "report/fault_event.h"
#include "report/selection.h"
#include "report/wait_graph.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostStuckRows = 16;

std::string result_text(const CallResult& result) {
  if (result.status == CallStatus::Threw)
    return result.text.starts_with("throw") ? result.text : "throws " + result.text;
  return result.text.empty() ? "returns" : "→ " + result.text;
}

std::vector<SelectedEvent> every_event(const Trace& trace) {
  std::vector<SelectedEvent> all;
  for (uint64_t index = 0; index < trace.events.size(); ++index) {
    if (trace.events[index].kind != EventKind::Compare)
      all.push_back({index, 0, index == trace.gap_at ? trace.dropped : 0});
  }
  return all;
}

class RowWriter {
 public:
  RowWriter(const Finding& finding, const EventNames& names) : finding_(finding), names_(names) {}

  void add(const SelectedEvent& selected) {
    const Event& event = finding_.execution->trace.events[selected.event];
    if (selected.skipped > 0)
      rows_.push_back({Row::Kind::Gap, kNoThread, "⋮ " + counted(selected.skipped, "event")});
    if (selected.loops > 0) {
      append({Row::Kind::Gap, event.thread, concat("⋮ ", with_commas(selected.loops), " more times")});
    } else if (const std::string call = call_text(finding_, *finding_.execution, event); !call.empty()) {
      add_call(event, call);
    } else {
      const bool is_key = std::ranges::count(finding_.key_events, selected.event) > 0;
      append({is_key ? Row::Kind::Key : Row::Kind::Event, event.thread, names_.text(event),
              names_.place(event).frame, false, event.step});
    }
  }

  void append(Row row) {
    row.in_call = in_call_.contains(row.thread);
    rows_.push_back(std::move(row));
  }

  std::vector<Row> take() { return std::move(rows_); }

 private:
  void add_call(const Event& event, const std::string& text) {
    if (event.kind == EventKind::CallBegin) {
      append({Row::Kind::Call, event.thread, text, {}, false, event.step});
      in_call_.insert(event.thread);
      return;
    }
    const bool was_open = in_call_.erase(event.thread) > 0;
    if (was_open && rows_.back().kind == Row::Kind::Call && rows_.back().thread == event.thread) {
      if (text != "returns") rows_.back().text += " " + text;
    } else {
      append({Row::Kind::Call, event.thread, text, {}, false, event.step});
    }
  }

  const Finding& finding_;
  const EventNames& names_;
  std::vector<Row> rows_;
  std::set<ThreadId> in_call_;
};

std::vector<Row> stuck_rows(const Execution& execution, const EventNames& names) {
  std::vector<Row> rows;
  const std::vector<ThreadReport>& threads = execution.trace.threads;

  for (const ThreadId id : culprits_of_hang(execution.trace)) {
    const Place place = place_of(threads[id].stack, *execution.sites);
    rows.push_back({Row::Kind::Failure, id, names.stuck_text(id), place.frame});
  }
  if (rows.size() > kMostStuckRows) {
    const size_t more = rows.size() - kMostStuckRows;
    rows.resize(kMostStuckRows);
    rows.push_back({Row::Kind::Gap, kNoThread, "⋮ " + counted(more, "more stuck thread")});
  }
  return rows;
}

}  // namespace

std::string program_of(const Finding& finding) {
  const bool is_generated = !finding.execution->outcome.calls.empty();
  return finding.schedule.program && !is_generated ? finding.schedule.program->path : "";
}

std::vector<Row> interleaving_of(const Finding& finding, const EventNames& names, Verbosity verbosity) {
  RowWriter writer(finding, names);
  for (const SelectedEvent& selected : verbosity == Verbosity::Short
                                           ? select_events(finding, names)
                                           : every_event(finding.execution->trace)) {
    writer.add(selected);
  }
  for (Row& row : ending_of(finding, *finding.execution, names)) writer.append(std::move(row));
  return writer.take();
}

std::vector<Row> ending_of(const Finding& finding, const Execution& execution, const EventNames& names) {
  const Outcome& outcome = execution.outcome;
  if (outcome.ending == Ending::Completed || finding.kind == FindingKind::DataRace) return {};
  if (ends_in_hang(execution)) return stuck_rows(execution, names);
  if (const std::optional<ExpectationEvents> expectation = expectation_events(finding, names.places())) {
    const Event& event = execution.trace.events[expectation->failure];
    return {{Row::Kind::Failure, event.thread, finding.message, names.place(event).frame}};
  }
  if (is_expectation(finding) && !finding.stack.empty())
    return {{Row::Kind::Failure, outcome.thread, finding.message, finding.stack.front()}};
  return {{Row::Kind::Failure, outcome.thread, std::string(trim(outcome.message)),
           place_of(outcome.stack, *execution.sites).frame}};
}

std::string call_text(const Finding& finding, const Execution& execution, const Event& event) {
  if (!is_call(event.kind) || event.value >= finding.call_texts.size() ||
      finding.call_texts[event.value].empty())
    return "";
  if (event.kind == EventKind::CallBegin) return finding.call_texts[event.value];
  return event.value < execution.outcome.calls.size() ? result_text(execution.outcome.calls[event.value])
                                                      : "returns";
}

}  // namespace heddle
