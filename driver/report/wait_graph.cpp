#include "report/wait_graph.h"

#include <llvm/ADT/SetVector.h>

#include <algorithm>

#include "report/diagnose.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kWidestThreadName = 20;
constexpr size_t kWidestHoldingColumn = 34;
constexpr const char* kCycleStart = "┌→";
constexpr const char* kCycleMiddle = "│";
constexpr const char* kCycleEnd = "└─";

struct GraphLine {
  std::string bracket;
  std::string thread;
  std::string holding;
  std::string state;
  size_t others = 0;  // Further threads of which the same is true.
};

const char* bracket_of(const std::vector<ThreadId>& order, size_t at, const Trace& trace) {
  if (!waits_in_cycle(trace, order[at])) return "";
  const bool opens = at == 0 || trace.threads[order[at - 1]].holder != order[at];
  const bool closes = at + 1 == order.size() || trace.threads[order[at]].holder != order[at + 1];
  if (opens) return closes ? "" : kCycleStart;
  return closes ? kCycleEnd : kCycleMiddle;
}

// A pool's idle threads would otherwise fill the screen.
void fold_alike(std::vector<GraphLine>& lines) {
  constexpr size_t kMostAlike = 8;
  std::map<std::string, std::vector<size_t>> shown;
  std::vector<GraphLine> folded;
  for (GraphLine& line : lines) {
    std::vector<size_t>& alike = shown[line.state];
    if (line.holding.empty() && line.bracket.empty() && alike.size() >= kMostAlike) {
      ++folded[alike.back()].others;
    } else {
      alike.push_back(folded.size());
      folded.push_back(std::move(line));
    }
  }
  lines = std::move(folded);
}

}  // namespace

bool ends_in_hang(const Execution& execution) {
  const Ending ending = execution.outcome.ending;
  return ending == Ending::Blocked || ending == Ending::Deadlock || ending == Ending::Livelock;
}

std::vector<ThreadId> threads_of_hang(const Trace& trace) {
  llvm::SmallSetVector<ThreadId, 8> order;
  for (ThreadId id : culprits_of_hang(trace)) {
    const bool is_in_cycle = waits_in_cycle(trace, id);
    while (order.insert(id) && is_in_cycle) id = trace.threads[id].holder;
  }
  for (size_t id = 0; id < trace.threads.size(); ++id) {
    const ThreadReport& thread = trace.threads[id];
    if (thread.state == ThreadState::Finished || thread.stack.empty()) continue;
    order.insert(static_cast<ThreadId>(id));
    if (thread.state == ThreadState::Blocked && thread.holder < trace.threads.size())
      order.insert(thread.holder);
  }
  return {order.begin(), order.end()};
}

std::string final_state_text(ThreadId id, const Execution& execution, const EventNames& names) {
  return execution.trace.threads[id].state == ThreadState::Finished ? "has ended" : names.stuck_text(id);
}

Lines draw_wait_graph(const Execution& execution, const EventNames& names) {
  if (!ends_in_hang(execution)) return {};
  const std::vector<ThreadId> order = threads_of_hang(execution.trace);
  if (order.size() < 2) return {};
  std::vector<GraphLine> graph;
  size_t name_width = 0;
  size_t holding_width = 0;
  for (size_t at = 0; at < order.size(); ++at) {
    const std::vector<std::string> held = names.held_locks(order[at]);
    graph.push_back({bracket_of(order, at, execution.trace), fit(names.thread(order[at]), kWidestThreadName),
                     held.empty() ? "" : "holds " + join(held, ", "),
                     final_state_text(order[at], execution, names)});
    name_width = std::max(name_width, width_of(graph.back().thread) + 2);
    if (const size_t width = width_of(graph.back().holding) + 2;
        !held.empty() && width <= kWidestHoldingColumn)
      holding_width = std::max(holding_width, width);
  }
  fold_alike(graph);
  constexpr size_t kNameColumn = 7;
  Lines lines = {"  who holds and who waits:"};
  for (const GraphLine& entry : graph) {
    std::string line = "    " + entry.bracket;
    pad_to(line, kNameColumn);
    line += entry.thread;
    pad_to(line, kNameColumn + name_width);
    std::string rest = entry.holding;
    pad_to(rest, holding_width, rest.empty() ? 0 : 2);
    for (const std::string& part : wrap(rest + entry.state, "", kPageWidth - width_of(line))) {
      lines.push_back(line + part);
      line = entry.bracket.empty() || entry.bracket == kCycleEnd ? "" : concat("    ", kCycleMiddle);
      pad_to(line, kNameColumn + name_width);
    }
    if (entry.others > 0) lines.push_back("       ⋮ likewise " + counted(entry.others, "more thread"));
  }
  return lines;
}

}  // namespace heddle
