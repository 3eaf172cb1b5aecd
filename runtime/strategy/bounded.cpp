// Preemption bounding (Musuvathi and Qadeer, PLDI 2007): depth first through every schedule with at most so
// many preemptions.
//
// Departure: an early time-out, a spurious event, an older store or eager reuse of memory counts as a
// preemption too.
#include <vector>

#include "heddle/abi/wire.h"
#include "strategy/partition.h"
#include "strategy/strategies.h"

namespace heddle::rt {
namespace {

class Bounded final : public Strategy {
 public:
  explicit Bounded(const Plan& plan) : bound_(plan.bound), partition_(plan) {
    if (!wire::decode(plan.continuation, tree_)) tree_ = {};
  }

  bool begin() override {
    partition_.begin();
    depth_ = spent_ = 0;
    return !tree_.finished;
  }

  StrategyNeeds needs() override { return {.picker = this, .older_stores = OlderStores::Picked}; }

  ThreadId pick_thread(const Candidates& candidates) override {
    const ThreadSet& choices = candidates.preferred;
    tree_.was_cut |= !candidates.enabled.within(choices);
    ThreadId thread = candidates.by_default;
    for (uint32_t turn = branch(choices.count(), thread == candidates.current.id); turn > 0; --turn) {
      thread = choices.after(thread);
    }
    return thread;
  }

  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    return branch(options, kind != ChoiceKind::Waiter);
  }

  void end() override {
    partition_.end();
    std::vector<Branch>& path = tree_.path;
    path.resize(depth_);
    while (!path.empty() && ++path.back().taken >= path.back().options) path.pop_back();
    tree_.finished = path.empty();
  }

  void report(Response& response) override {
    response.finished = tree_.finished;
    response.exhaustive = tree_.finished && !tree_.was_cut;
    response.continuation = wire::encode(tree_);
  }

 private:
  struct Branch {
    uint32_t taken;
    uint32_t options;
  };

  struct Tree {
    std::vector<Branch> path;
    bool finished = false;
    bool was_cut = false;

    void fields(auto& visit) { visit(path, finished, was_cut); }
  };

  uint32_t branch(uint32_t options, bool others_cost) {
    if (options == 1) return 0;
    if (others_cost && spent_ == bound_) {
      tree_.was_cut = true;
      return 0;
    }
    if (depth_ == tree_.path.size()) tree_.path.push_back({0, options});
    const uint32_t taken = tree_.path[depth_++].taken % options;
    spent_ += others_cost && taken != 0;
    partition_.descend(taken);
    partition_.prune_if_foreign();
    return taken;
  }

  uint32_t bound_;
  Partition partition_;
  Tree tree_;
  uint32_t depth_ = 0;
  uint32_t spent_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_bounded(const Plan& plan) { return std::make_unique<Bounded>(plan); }

}  // namespace heddle::rt
