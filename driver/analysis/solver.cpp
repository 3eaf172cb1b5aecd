#include "analysis/solver.h"

#include <z3++.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace heddle {
namespace {

// Z3's own count of its work, for each query. Unlike a time-out, it gives the same answer on every machine.
constexpr unsigned kResourceLimit = 400'000;
constexpr int kMostRelaxations = 6;
constexpr size_t kMostReads = 64;
constexpr size_t kMostWritersOfALocation = 12;

// A block of the slice, or else one of these.
using BlockIndex = int;
constexpr BlockIndex kBeforeSlice = -1;
constexpr BlockIndex kNeverRuns = -2;

// Each block has a position, and runs or does not. The blocks of one thread may share a position, and then no
// switch lies between them.
class Encoding {
 public:
  Encoding(z3::context& context, const Goal& goal, const Recording& recording, const Steps& steps,
           Slice slice)
      : goal_(goal), recording_(recording), steps_(steps), slice_(std::move(slice)), context_(context) {
    solver_.set("rlimit", kResourceLimit);
    declare_blocks();
    encode_goal();
    encode_messages();
    encode_locks();
    encode_reads();
  }

  std::optional<Reordering> solve() {
    Reordering result;
    for (int round = 0;; ++round) {
      const z3::check_result answer = solver_.check(same_values_);
      if (answer == z3::sat) break;
      if (answer == z3::unknown || !relax(round >= kMostRelaxations, result)) return std::nullopt;
    }
    result.steps = order_in(fewest_switches());
    return result;
  }

 private:
  BlockIndex block_of(EventIndex event) const {
    if (event == kNoEvent) return kNeverRuns;
    if (steps_.of(event) < slice_.start) return kBeforeSlice;
    const auto found = block_of_.find(steps_.of(event));
    return found == block_of_.end() ? kNeverRuns : found->second;
  }

  ThreadId thread_of(BlockIndex block) const { return steps_[slice_.blocks[block][0]].thread; }
  z3::expr runs(BlockIndex block) {
    return block < 0 ? context_.bool_val(block == kBeforeSlice) : runs_[block];
  }

  // `one` runs, and before `other` if that does.
  z3::expr before(BlockIndex one, BlockIndex other) {
    if (other == kBeforeSlice) return context_.bool_val(false);
    if (one < 0 || other < 0) return runs(one);
    if (thread_of(one) == thread_of(other)) return one <= other ? runs(one) : context_.bool_val(false);
    return runs_[one] && positions_[one] < positions_[other];
  }

  void declare_blocks() {
    std::map<ThreadId, BlockIndex> latest;
    for (BlockIndex block = 0; block < std::ssize(slice_.blocks); ++block) {
      for (const StepIndex step : slice_.blocks[block]) block_of_[step] = block;
      positions_.push_back(context_.constant(context_.int_symbol(2 * block), context_.int_sort()));
      runs_.push_back(context_.constant(context_.int_symbol(2 * block + 1), context_.bool_sort()));
      const auto [entry, first] = latest.try_emplace(thread_of(block), block);
      const BlockIndex previous = std::exchange(entry->second, block);
      previous_.push_back(first ? kBeforeSlice : previous);
      switches_.push_back(first ? runs_[block] : runs_[block] && positions_[previous] < positions_[block]);
      if (!first)
        solver_.add(positions_[previous] <= positions_[block] && z3::implies(runs_[block], runs_[previous]));
    }
  }

  void encode_goal() {
    for (const auto& [from, to] : goal_.orders)
      solver_.add(runs(block_of(to)) && before(block_of(from), block_of(to)));
    for (const EventIndex event : goal_.poised) {
      const BlockIndex block = block_of(event);
      solver_.add(runs(previous_[block]) && !runs(block));
    }
  }

  void encode_messages() {
    const auto& edges = recording_.order.edges();
    const EventIndex end = steps_[block_of_.rbegin()->first].end;
    for (auto edge =
             std::ranges::lower_bound(edges, steps_[slice_.start].first, {}, &HappensBefore::Edge::to);
         edge != edges.end() && edge->to < end; ++edge) {
      const BlockIndex sender = block_of(edge->from);
      const BlockIndex receiver = block_of(edge->to);
      if (receiver < 0) continue;
      solver_.add(z3::implies(runs(receiver), before(sender, receiver)));
      if (is_poised(receiver)) solver_.add(runs(sender));
      // A notification wakes only those that already wait.
      if (recording_.events[edge->to].kind == EventKind::Wake && sender >= 0) {
        solver_.add(z3::implies(runs(receiver), before(previous_[receiver], sender)));
      }
    }
  }

  bool is_poised(BlockIndex block) const {
    return std::ranges::any_of(goal_.poised, [&](EventIndex event) { return block_of(event) == block; });
  }

  void encode_locks() {
    using Span = std::tuple<BlockIndex, BlockIndex, ThreadId, bool>;
    std::map<uint64_t, std::set<Span>> spans;
    const EventIndex end = steps_[block_of_.rbegin()->first].end;
    for (const CriticalSection& section : recording_.locks.sections()) {
      if (section.begin >= end) break;
      if (section.end < steps_[slice_.start].first || block_of(section.begin) == kNeverRuns) continue;
      spans[section.lock].emplace(block_of(section.begin), block_of(section.end), section.thread,
                                  section.shared);
    }
    for (const auto& [lock, sections] : spans) {
      for (const auto& [begin, last, thread, shared] : sections) {
        for (const auto& [other_begin, other_last, other_thread, other_shared] : sections) {
          if (thread >= other_thread || (shared && other_shared) ||
              (begin == last && other_begin == other_last))
            continue;
          solver_.add(z3::implies(runs(begin) && runs(other_begin),
                                  before(last, other_begin) || before(other_last, begin)));
        }
      }
    }
  }

  // Of each location: what each block leaves in it, and the reads of what other blocks left.
  struct Traffic {
    std::map<BlockIndex, uint64_t> written;
    std::map<BlockIndex, EventIndex> read;
  };

  void encode_reads() {
    std::map<LocationId, Traffic> traffic;
    for (const auto& [step, block] : block_of_) {
      for (EventIndex index = steps_[step].first; index < steps_[step].end; ++index) {
        const Event& event = recording_.events[index];
        if (!is_memory_access(event.kind) || !recording_.locations.is_contended(index)) continue;
        Traffic& location = traffic[recording_.locations.of(index)];
        if (reads_memory(event.kind) && !location.written.contains(block) && !follows_goal(index)) {
          location.read.try_emplace(block, index);
        }
        if (modifies(event.kind)) location.written[block] = event.value;
      }
    }
    for (const auto& [location, accesses] : traffic) {
      if (accesses.written.size() > kMostWritersOfALocation) continue;
      for (const auto& [block, read] : accesses.read) encode_read(block, read, accesses);
    }
  }

  // Whether the read is the last that the goal asks of its thread, or comes later still.
  bool follows_goal(EventIndex read) const {
    EventIndex last = kNoEvent;
    for (const EventIndex event : goal_.events()) {
      if (recording_.events[event].thread != recording_.events[read].thread) continue;
      last = last == kNoEvent ? event : std::max(last, event);
    }
    return last != kNoEvent && read >= last;
  }

  void encode_read(BlockIndex reader, EventIndex read, const Traffic& accesses) {
    const auto is_remote = [&](const auto& write) { return thread_of(write.first) != thread_of(reader); };
    if (same_values_.size() == kMostReads || std::ranges::none_of(accesses.written, is_remote)) return;
    const uint64_t value = value_read(recording_.events[read]);
    z3::expr_vector sources(context_);
    const auto add_source = [&](BlockIndex source) {
      z3::expr_vector holds(context_);
      holds.push_back(before(source, reader));
      for (const auto& [rival, written] : accesses.written) {
        if (rival == reader || rival == source || written == value) continue;
        holds.push_back(!runs(rival) || before(reader, rival) || before(rival, source));
      }
      sources.push_back(z3::mk_and(holds));
    };
    if (initial_value(recording_.locations.of(read)) == value) add_source(kBeforeSlice);
    for (const auto& [writer, written] : accesses.written) {
      if (writer != reader && written == value) add_source(writer);
    }
    const int name = static_cast<int>(2 * slice_.blocks.size() + same_values_.size());
    same_values_.push_back(context_.constant(context_.int_symbol(name), context_.bool_sort()));
    solver_.add(z3::implies(same_values_.back() && runs(reader), z3::mk_or(sources)));
  }

  // At the start of the slice; none if the trace does not show it.
  std::optional<uint64_t> initial_value(LocationId location) const {
    const std::span<const EventIndex> events = recording_.locations.events_at(location);
    const auto next = std::ranges::lower_bound(events, steps_[slice_.start].first);
    if (reads_memory(recording_.events[*next].kind)) return value_read(recording_.events[*next]);
    if (next == events.begin()) return std::nullopt;
    return recording_.events[*std::prev(next)].value;
  }

  // Lets go of the reads that Z3 blames, or of all. False if it blames none.
  bool relax(bool all, Reordering& result) {
    std::set<unsigned> blamed;
    for (const z3::expr& read : solver_.unsat_core()) blamed.insert(read.id());
    z3::expr_vector kept(context_);
    for (const z3::expr& read : same_values_) {
      if (!all && !blamed.contains(read.id())) kept.push_back(read);
    }
    result.changed_reads += same_values_.size() - kept.size();
    same_values_ = kept;
    return !blamed.empty();
  }

  // Each model bounds the next query, so the best so far stands when the work runs out.
  z3::model fewest_switches() {
    z3::model model = solver_.get_model();
    for (;;) {
      unsigned count = 0;
      for (const z3::expr& one : switches_) count += model.eval(one, true).is_true() ? 1 : 0;
      if (count == 0) return model;
      solver_.add(z3::atmost(switches_, count - 1));
      if (solver_.check(same_values_) != z3::sat) return model;
      model = solver_.get_model();
    }
  }

  std::vector<StepIndex> order_in(const z3::model& model) {
    std::vector<std::tuple<int64_t, ThreadId, BlockIndex>> running;
    for (BlockIndex block = 0; block < std::ssize(slice_.blocks); ++block) {
      if (!model.eval(runs_[block], true).is_true()) continue;
      running.emplace_back(model.eval(positions_[block], true).get_numeral_int64(), thread_of(block), block);
    }
    std::ranges::sort(running);
    const auto ends_goal = [&](const auto& entry) {
      return std::ranges::any_of(goal_.orders,
                                 [&](const auto& order) { return block_of(order.to) == std::get<2>(entry); });
    };
    while (goal_.poised.empty() && !ends_goal(running.back())) running.pop_back();
    std::vector<StepIndex> order(slice_.start);
    std::iota(order.begin(), order.end(), 0);
    for (const auto& [position, thread, block] : running) {
      order.insert(order.end(), slice_.blocks[block].begin(), slice_.blocks[block].end());
    }
    for (const EventIndex event : goal_.poised) order.push_back(steps_.of(event));
    return order;
  }

  const Goal& goal_;
  const Recording& recording_;
  const Steps& steps_;
  Slice slice_;
  std::map<StepIndex, BlockIndex> block_of_;
  std::vector<BlockIndex> previous_;  // Of the same thread.

  z3::context& context_;
  z3::solver solver_{context_, z3::solver::simple()};
  z3::expr_vector positions_{context_};
  z3::expr_vector runs_{context_};
  z3::expr_vector switches_{context_};
  z3::expr_vector same_values_{context_};  // Assumptions, one for each read.
};

}  // namespace

// One for each recording: making one takes longer than most queries, but what it has seen sways its answers.
struct OrderSolver::Context : z3::context {};

OrderSolver::OrderSolver(const Recording& recording) : recording_(recording), steps_(recording.events) {}

OrderSolver::~OrderSolver() = default;

std::optional<Reordering> OrderSolver::solve(const Goal& goal) {
  std::optional<Slice> slice = slice_for(goal, recording_, steps_);
  if (!slice) return std::nullopt;
  if (!context_) context_ = std::make_unique<Context>();
  return Encoding(*context_, goal, recording_, steps_, std::move(*slice)).solve();
}

std::vector<Waypoint> OrderSolver::waypoints(const std::vector<StepIndex>& steps) const {
  const Events events = recording_.events;
  const auto first_creation = std::ranges::find(events, EventKind::Create, &Event::kind) - events.begin();
  std::vector<Waypoint> waypoints;
  for (const StepIndex step : steps) {
    const Event& event = recording_.events[steps_[step].first];
    if (steps_[step].first <= first_creation) continue;  // There was no other thread to choose.
    waypoints.push_back({static_cast<uint32_t>(recording_.sites.site(event.site).identity), event.thread, 0});
  }
  return waypoints;
}

}  // namespace heddle
