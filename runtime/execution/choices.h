// Every choice of an execution goes through here, so that the schedule has them all.
#pragma once

#include <vector>

#include "execution/execution.h"

namespace heddle::rt {

// While an execution runs, Choice::place holds the SiteId.
inline constinit Choice* choice_log = nullptr;

void start_choices();

inline void log_choice(ChoiceKind kind, uint16_t value, SiteId site, bool preempts) {
  choice_log[run.choice_count++] = {run.steps, site, value, kind, preempts};
  run.preemptions += preempts;
}

// One of `options` values, of which 0 is the ordinary one.
uint32_t choose(ChoiceKind kind, uint32_t options = 2);

std::vector<Choice> copy_choices();

}  // namespace heddle::rt
