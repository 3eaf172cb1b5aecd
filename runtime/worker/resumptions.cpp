#include "worker/resumptions.h"

#include "strategy/rare_places.h"
#include "strategy/strategies.h"
#include "world/shadow.h"

namespace heddle::rt {
namespace {

// A snapshot costs about a tenth of this.
constexpr uint64_t kLongStretchEvents = 50'000;
// What an execution costs by itself.
constexpr uint64_t kEventsOfRestoring = 100;

}  // namespace

void Resumptions::begin_search_for_place() {
  places_seen_.reset();
  events_at_last_place_ = candidates_ = 0;
  events_left_ = 0;
}

bool Resumptions::wants_snapshot() {
  const size_t place = mix(0, place_with_caller(self())) % places_seen_.size();
  if (places_seen_[place]) return false;
  places_seen_[place] = true;
  const uint64_t events = run.events() - run.setup_events;
  if (events - events_at_last_place_ < kLongStretchEvents) return false;
  events_at_last_place_ = events;
  // In the end each candidate is as likely to be the one.
  return random_.one_in(++candidates_);
}

void Resumptions::note_snapshot() {
  events_at_snapshot_ = run.events();
  events_left_ = run.events() - run.setup_events;
  ticks_spent_ = 0;
  plan_.seed = random_.next();
  strategy_ = make_strategy(plan_);
}

void Resumptions::note_end(bool was_resumed) {
  if (events_left_ == 0) return;
  last_cost_ = run.events() - events_at_snapshot_ + kEventsOfRestoring;
  ticks_spent_ += latest_tick() - stale_tick + 1;
  if (was_resumed) {
    --left_;
    events_left_ -= std::min(events_left_, last_cost_);
  }
  if (ticks_spent_ > kTicksOfResumptions / 2) events_left_ = 0;
}

void offer_deep_snapshot() {
  if (!settings.resumptions->wants_snapshot()) return;
  suspend();
  if (settings.resumptions != nullptr) return;
  run.skipped_events = run.events();
  run.picks = run.new_race_step = 0;
  run.walk = settings.walk;
}

}  // namespace heddle::rt
