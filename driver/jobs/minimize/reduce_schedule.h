// Reduces the schedule of any program, which stays as it is: the threads that do not matter run only when no
// other can, and the others are preempted as seldom as possible.
#pragma once

#include <optional>

#include "explore/simplify.h"
#include "jobs/replayable.h"
#include "support/delta.h"

namespace heddle {

// The finding with this id that the replay shows.
std::optional<Finding> find_in_replay(Replayable& test, const Request& replay, const std::string& id);

class ScheduleReducer {
 public:
  // Keeps a reference to both.
  ScheduleReducer(Replayable& test, const Finding& original);

  // Throws Stopped.
  void run();

  // The simplest so far, also after Stopped.
  const Request& best() const { return best_; }
  // Besides the main one. Unknown for a class's test.
  const std::optional<Items>& threads_that_matter() const { return threads_; }

 private:
  bool should_stop() const { return test_.explorer().budget().exhausted(); }
  // The choices of an execution that shows the fault.
  std::optional<std::vector<Choice>> showing(const Response& response) const;
  bool retrace(std::vector<PastStep> past_steps, uint64_t executions);
  // `only_exactly`: without a search, and without any further preemption.
  void sideline_threads(bool only_exactly);
  void cut();
  void start_afresh(const Items& threads);

  Replayable& test_;
  const Finding& original_;
  std::optional<Race> race_;
  Request best_;
  std::optional<Items> threads_;
  uint64_t plans_ = 0;
};

}  // namespace heddle
