#include "report/time_outs.h"

#include "support/text.h"

namespace heddle {

void describe_time_outs(const SearchOptions& options, uint64_t executions_set_aside, Scope& scope) {
  if (executions_set_aside > 0) {
    scope.notes.push_back(
        concat("Set aside: ", counted(executions_set_aside, "execution"),
               " in which a thread failed a check after its own long wait had been cut short. "
               "--watchdogs reports these."));
  }
  if (options.trust_sleeps)
    scope.notes.emplace_back(
        "Because of --trust-sleeps, no sleep was cut short while other threads could run.");
}

}  // namespace heddle
