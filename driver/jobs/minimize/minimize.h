// `heddle minimize`: from the schedule of a large failing test to a small one.
#pragma once

#include <string>
#include <vector>

#include "config/settings.h"
#include "jobs/minimize/trial.h"

namespace heddle {

struct MinimizeOptions {
  std::string schedule;
  std::string program;  // In place of the schedule's.
  std::string header;
  std::vector<std::string> sources;
  std::string class_name;
  Steering steering = Steering::Guided;
};

int minimize(const MinimizeOptions& options, const Settings& settings);

}  // namespace heddle
