#include "strategy/randomised.h"

namespace heddle::rt {

bool Randomised::begin() {
  rare_places_.begin();
  disturbances_ = random_.next();
  spin_allowance_ = (disturbances_ >> 9 & 3) == 0 ? 2U << (disturbances_ >> 11) % 11 : 0;
  return true;
}

// Most executions are undisturbed, and the others in one way each, mildly or heavily.
uint32_t Randomised::pick_value(ChoiceKind kind, uint32_t options) {
  constexpr uint8_t kTimeOutOdds[] = {0, 0, 0, 0, 16, 4, 2, 1};
  constexpr uint8_t kWakeOdds[] = {0, 0, 0, 0, 0, 16, 4, 2};
  constexpr uint8_t kFailureOdds[] = {0, 0, 0, 0, 0, 0, 0, 4};
  const auto happens = [&](const uint8_t* odds, int shift) {
    const uint8_t one_in = odds[disturbances_ >> shift & 7];
    return one_in != 0 && random_.one_in(one_in);
  };
  switch (kind) {
    case ChoiceKind::TimeOut: return happens(kTimeOutOdds, 0);
    case ChoiceKind::SpuriousWake: return happens(kWakeOdds, 3);
    case ChoiceKind::SpuriousFailure: return happens(kFailureOdds, 6);
    case ChoiceKind::ShortTransfer: return happens(kWakeOdds, 6);
    case ChoiceKind::Reuse: return random_.one_in(4);
    case ChoiceKind::OlderStore: return 0;
    default: return random_.below(options);
  }
}

// With few switches: each takes room in the schedule, and among many threads it finds the caches cold.
ThreadId Randomised::pick_fairly(const ThreadSet& choices, const Thread& current) {
  const ThreadSet free = rare_places_.free_among(choices, current, random_);
  return free.contains(current.id) && !random_.one_in(16 + run.threads_alive / 8 + run.picks / 8192)
             ? current.id
             : any_of(free);
}

}  // namespace heddle::rt
