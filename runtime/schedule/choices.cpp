#include "schedule/choices.h"

#include "schedule/strategy.h"
#include "world/sites.h"

namespace heddle::rt {
namespace {

// More would only repeat the same retry, and could starve it for ever.
constexpr uint8_t kMaxSpuriousEvents = 4;

}  // namespace

void start_choices() { choice_log = reinterpret_cast<Choice*>(reserve(2 * kMaxEvents * sizeof(Choice))); }

uint32_t choose(ChoiceKind kind, uint32_t options) {
  if (run.threads_created == 0) return 0;
  // It is a step whether or not it may be taken, so that a schedule does not depend on Plan::disturb.
  ++run.steps;
  if (settings.strategy == nullptr || options == 1) return 0;
  const bool is_spurious = kind == ChoiceKind::SpuriousWake || kind == ChoiceKind::SpuriousFailure;
  if (kind != ChoiceKind::Waiter && !settings.disturb) return 0;
  if (is_spurious && run.spurious_events == kMaxSpuriousEvents) return 0;

  ++run.picks;
  const uint32_t value = settings.strategy->pick_value(kind, options);
  if (value == 0) return 0;
  run.spurious_events += is_spurious;
  log_choice(kind, value, self().pending.site, true, false);
  return value;
}

std::vector<Choice> copy_choices() {
  std::vector<Choice> choices(choice_log, choice_log + run.choice_count);
  for (Choice& choice : choices) choice.place = place_of_choice(choice.place);
  return choices;
}

}  // namespace heddle::rt
