// Source-DPOR with sleep sets (Abdulla, Aronis, Jonsson and Sagonas, POPL 2014): one complete execution for
// each class of schedules that differ only in the order of commuting steps.
//
// Departures: races are found after each execution and not during it. A lock races with the previous
// acquisition, not with its release. Choices that are not of threads are enumerated, with at most one
// spurious event in an execution. A thread that keeps spinning is set aside, and the search is then no longer
// called exhaustive.
#include <bit>
#include <utility>
#include <vector>

#include "heddle/abi/wire.h"
#include "strategy/dependence.h"
#include "strategy/partition.h"
#include "strategy/strategies.h"

namespace heddle::rt {
namespace {

constexpr uint32_t kMaxReducedDepth = 20'000;
// More than the scheduler's own measure, so that a short counted loop is explored in full.
constexpr uint32_t kRepeatsBeforeCut = 8;

class Dpor final : public Strategy, ConflictLog {
 public:
  explicit Dpor(const Plan& plan) : partition_(plan) {
    if (!wire::decode(plan.continuation, tree_)) tree_ = {};
  }

  bool begin() override {
    partition_.begin();
    log_.clear();
    step_nodes_.clear();
    depth_ = next_sleeper_ = first_new_step_ = 0;
    known_depth_ = tree_.path.size();
    asleep_ = 0;
    step_is_open_ = step_is_alone_ = gave_up_ = false;
    return !tree_.finished;
  }

  StrategyNeeds needs() override {
    return {.picker = this, .conflicts = this, .older_stores = OlderStores::Picked};
  }

  ThreadId pick_thread(const Candidates& candidates) override {
    // All that the last thread does after it has joined the others is one step.
    if (std::exchange(step_is_alone_, run.has_joined_all()) && step_is_alone_) return candidates.by_default;
    close_step();
    // Only now, since every worker has to know what the step into a foreign subtree touches.
    partition_.prune_if_foreign();
    if (is_beyond_limits()) return candidates.by_default;
    for (; next_sleeper_ < tree_.sleepers.size() && tree_.sleepers[next_sleeper_].node == depth_;
         ++next_sleeper_) {
      const Sleeper& sleeper = tree_.sleepers[next_sleeper_];
      asleep_ |= thread_bit(sleeper.thread);
      sleeping_steps_[sleeper.thread] = sleeper.step;
    }
    if (depth_ == tree_.path.size()) extend_path(candidates);

    const Node& node = tree_.path[depth_];
    if (node.is_value || !candidates.enabled.contains(node.taken)) return abandon(candidates.by_default);
    if (depth_ + 1 <= known_depth_) first_new_step_ = log_.size();
    step_nodes_.push_back(depth_++);
    log_.begin_step(node.taken);
    step_ = {};
    step_is_open_ = true;
    if (node.is_shared) partition_.descend(node.taken);
    return node.taken;
  }

  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    const bool is_spurious = is_spurious_event(kind);
    if (is_beyond_limits() || (is_spurious && run.spurious_events > 0)) return 0;
    // A loop could time out for ever, or miss a store for ever.
    if ((kind == ChoiceKind::TimeOut || kind == ChoiceKind::OlderStore) &&
        self().spin.repeats >= kRepeatsBeforeCut) {
      tree_.was_cut = true;
      return 0;
    }
    if (depth_ == tree_.path.size()) tree_.path.push_back({.enabled = options, .is_value = true});
    const Node& node = tree_.path[depth_];
    if (!node.is_value || node.taken >= options) return abandon(0);
    ++depth_;
    return node.taken;
  }

  void add(Touch touch, uintptr_t object) override {
    const bool names_thread = touch == Touch::Enable || touch == Touch::Await;
    if (!step_is_open_ || (names_thread && object >= kMaxReducedThreads)) return;
    if (run.has_joined_all() && !names_thread) return;
    log_.add(touch, object);
    step_.add(touch, object);
  }

  void end() override {
    const bool cut_others_short = conclusion.exit == Exit::Ended && run.threads_alive > 1 && step_is_open_;
    if (cut_others_short) {
      step_.add(Touch::Everything, 0);
      Node& last = tree_.path[step_nodes_.back()];
      last.backtrack |= last.enabled;
    }
    tree_.was_cut |= conclusion.exit == Exit::Ended && conclusion.ending == Ending::LimitReached;
    close_step();
    partition_.end();
    tree_.path.resize(depth_);
    plan_reversals();
    backtrack();
  }

  void report(Response& response) override {
    response.finished = tree_.finished;
    response.exhaustive = tree_.finished && !tree_.was_cut;
    response.continuation = wire::encode(tree_);
  }

 private:
  struct Node {
    uint64_t enabled = 0;  // For a value, the number of options.
    uint64_t backtrack = 0;
    uint64_t asleep = 0;  // On arrival, and those explored since.
    StepSummary step{};   // Of the taken thread, over all the values chosen within its step.
    uint16_t taken = 0;
    bool is_value = false;
    bool is_shared = false;
  };

  struct Sleeper {
    StepSummary step;
    uint32_t node;
    ThreadId thread;
  };

  struct Tree {
    std::vector<Node> path;
    std::vector<Sleeper> sleepers;  // By node.
    bool finished = false;
    bool was_cut = false;

    void fields(auto& visit) { visit(path, sleepers, finished, was_cut); }
  };

  bool is_beyond_limits() {
    if (run.slots_used > kMaxReducedThreads || depth_ >= kMaxReducedDepth) abandon(0);
    return gave_up_;
  }

  // Lets this execution run to its end unanalysed: it is too large, or it did not repeat itself.
  uint16_t abandon(uint16_t by_default) {
    close_step();
    gave_up_ = tree_.was_cut = true;
    return by_default;
  }

  uint64_t runnable_threads(const Candidates& candidates) {
    uint64_t runnable = candidates.enabled.word(0);
    sets().spinning.for_each([&](ThreadId thread) {
      if (threads[thread].spin.repeats >= kRepeatsBeforeCut) runnable &= ~thread_bit(thread);
    });
    runnable |= candidates.preferred.word(0);
    tree_.was_cut |= runnable != candidates.enabled.word(0);
    return runnable;
  }

  void extend_path(const Candidates& candidates) {
    const uint64_t runnable = runnable_threads(candidates);
    const uint64_t awake = runnable & ~asleep_;
    if (awake == 0) conclude({.exit = Exit::Pruned});

    Node node{.enabled = runnable, .asleep = asleep_};
    node.taken =
        (awake & thread_bit(candidates.by_default)) != 0 ? candidates.by_default : std::countr_zero(awake);
    // A thread's start touches nothing, so it comes first and shows what the thread wants to do.
    bool starts = false;
    for (uint64_t rest = awake; rest != 0 && !starts; rest &= rest - 1) {
      starts = threads[std::countr_zero(rest)].pending.kind == EventKind::Start;
      if (starts) node.taken = std::countr_zero(rest);
    }
    node.is_shared = !starts && std::popcount(awake) > 1 && partition_.is_shared_level();
    node.backtrack = node.is_shared ? awake : thread_bit(node.taken);
    tree_.path.push_back(node);
  }

  void close_step() {
    if (!std::exchange(step_is_open_, false)) return;
    tree_.path[step_nodes_.back()].step.add(step_);
    for (uint64_t rest = asleep_; rest != 0; rest &= rest - 1) {
      const auto thread = static_cast<ThreadId>(std::countr_zero(rest));
      if (!step_.commutes_with(sleeping_steps_[thread])) asleep_ &= ~thread_bit(thread);
    }
  }

  void plan_reversals() {
    const uint32_t made = log_.size();
    for (const Thread& thread : std::span(threads, gave_up_ ? 0 : run.slots_used)) {
      if (thread.finished || thread.pending.kind != EventKind::Lock || sets().enabled.contains(thread.id))
        continue;
      log_.begin_step(thread.id);
      log_.add(Touch::Lock, thread.pending.address);
    }
    for (const Reversal& reversal : log_.find_reversals(first_new_step_, made)) {
      Node& node = tree_.path[step_nodes_[reversal.step]];
      if ((reversal.initials & (node.backtrack | node.asleep)) != 0) continue;
      const uint64_t possible = reversal.initials & node.enabled;
      if (possible == 0) {
        node.backtrack |= node.enabled;
      } else {
        node.backtrack |=
            (possible & thread_bit(reversal.later)) != 0 ? thread_bit(reversal.later) : possible & -possible;
      }
    }
  }

  void backtrack() {
    for (; !tree_.path.empty(); tree_.path.pop_back()) {
      const uint32_t index = tree_.path.size() - 1;
      Node& node = tree_.path.back();
      while (!tree_.sleepers.empty() && tree_.sleepers.back().node > index) tree_.sleepers.pop_back();
      if (node.is_value) {
        if (++node.taken < node.enabled) return;
        continue;
      }
      node.asleep |= thread_bit(node.taken);
      const uint64_t untried = node.backtrack & ~node.asleep;
      if (untried == 0) continue;
      tree_.sleepers.push_back({std::exchange(node.step, {}), index, node.taken});
      node.taken = std::countr_zero(untried);
      return;
    }
    tree_.finished = true;
  }

  Partition partition_;
  Tree tree_;

  StepLog log_;
  std::vector<uint32_t> step_nodes_;
  StepSummary step_;
  StepSummary sleeping_steps_[kMaxReducedThreads];
  uint64_t asleep_ = 0;
  uint32_t depth_ = 0;
  uint32_t known_depth_ = 0;  // The path up to here was there before this execution.
  uint32_t first_new_step_ = 0;
  uint32_t next_sleeper_ = 0;
  bool step_is_open_ = false;
  bool step_is_alone_ = false;
  bool gave_up_ = false;
};

}  // namespace

std::unique_ptr<Strategy> make_dpor(const Plan& plan) { return std::make_unique<Dpor>(plan); }

}  // namespace heddle::rt
