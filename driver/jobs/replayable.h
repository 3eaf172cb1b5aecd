// What `heddle replay` needs from the job that wrote a schedule.
#pragma once

#include <vector>

#include "explore/explorer.h"
#include "report/finding.h"
#include "report/reporter.h"

namespace heddle {

// A schedule's test, rebuilt from today's code.
class Replayable {
 public:
  virtual ~Replayable() = default;

  virtual Explorer& explorer() = 0;
  // replay_of(schedule), with the encoded scenario if there is one.
  virtual Request request() = 0;
  // Every fault that this execution shows, races included, ready for Reporter::add.
  virtual std::vector<Finding> judge(const ExecutionPtr& execution) = 0;
  // Searches the same test again, because the schedule no longer fits.
  virtual void search(Reporter& reporter) = 0;
};

}  // namespace heddle
