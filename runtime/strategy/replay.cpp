// Repeats a schedule for as long as it fits the program.
#include "strategy/strategies.h"
#include "world/sites.h"

namespace heddle::rt {
namespace {

class Replay final : public Strategy {
 public:
  explicit Replay(const Plan& plan) : choices_(plan.choices) {}

  bool begin() override {
    next_ = 0;
    divergence_ = {};
    return true;
  }

  StrategyNeeds needs() override {
    return {.picker = this,
            .is_always_disturbed = true,
            .sees_setup = !choices_.empty(),
            .older_stores = older_stores_of(choices_)};
  }

  ThreadId pick_thread(const Candidates& candidates) override {
    return follow(ChoiceKind::Thread, candidates.by_default,
                  [&](uint16_t thread) { return candidates.enabled.contains(thread); });
  }

  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    return follow(kind, 0, [&](uint16_t value) { return value < options; });
  }

  void end() override {
    while (is_following() && choices_[next_].place == 0) ++next_;
    if (is_following()) diverge();
  }

  void report(Response& response) override { response.divergence = divergence_; }

 private:
  bool is_following() const { return !divergence_.diverged && next_ < choices_.size(); }
  void diverge() { divergence_ = {true, next_, run.steps, self().id, self().pending.site}; }

  uint16_t follow(ChoiceKind kind, uint16_t by_default, auto is_possible) {
    while (is_following() && choices_[next_].step <= run.steps) {
      const Choice& choice = choices_[next_];
      if (choice.step == run.steps && choice.kind == ChoiceKind::OlderStore && kind == ChoiceKind::Thread)
        break;
      const bool same_place = choice.place == 0 || choice.place == place_of_choice(self().pending.site);
      const bool fits =
          choice.step == run.steps && choice.kind == kind && same_place && is_possible(choice.value);
      // A choice without a place comes from an edited schedule, and is only a wish.
      if (!fits && choice.place != 0) {
        diverge();
        break;
      }
      ++next_;
      if (fits) return choice.value;
    }
    return by_default;
  }

  const std::vector<Choice>& choices_;
  uint32_t next_ = 0;
  Divergence divergence_;
};

}  // namespace

std::unique_ptr<Strategy> make_replay(const Plan& plan) { return std::make_unique<Replay>(plan); }

}  // namespace heddle::rt
