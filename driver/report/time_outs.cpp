#include "report/time_outs.h"

#include "support/text.h"

namespace heddle {

bool SetAside::add(const Outcome& outcome) {
  if (!is_watchdog(outcome) || options_.watchdogs) return false;
  executions_ += outcome.count;
  return true;
}

std::string SetAside::note() const {
  if (executions_ == 0) return "";
  return concat("Set aside: ", counted(executions_, "execution"),
                " in which a thread failed a check after its own long wait had been cut short. "
                "--watchdogs reports these.");
}

std::vector<std::string> time_out_notes(const SetAside& set_aside, const SearchOptions& options) {
  std::vector<std::string> notes;
  if (set_aside.executions() > 0) notes.push_back(set_aside.note());
  if (options.trust_sleeps)
    notes.emplace_back("Because of --trust-sleeps, no sleep was cut short while other threads could run.");
  return notes;
}

}  // namespace heddle
