// The findings of an earlier report, which no longer fail a job.
#pragma once

#include <vector>

#include "report/report.h"

namespace heddle {

class Baseline {
 public:
  Baseline() = default;
  explicit Baseline(Report report);

  // By its id. An id of version 1 could stand for several faults, so there the message and the stacks decide.
  bool holds(const Finding& finding) const;

 private:
  std::vector<Finding> findings_;
};

}  // namespace heddle
