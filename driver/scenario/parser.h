// Reads --scenario, whose syntax docs/scenarios.md describes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scenario/scenario.h"

namespace heddle {

struct ParsedScenario {
  Scenario scenario;
  bool has_suffix = false;  // The text has a `finally`, which may be empty.
};

// `constructor` makes the objects that the text uses and does not construct. `origin` starts the message of
// an Error: "--scenario", or the name of a file.
ParsedScenario parse_scenario(const ClassModel& model, std::string_view text,
                              const std::optional<Step>& constructor, const std::string& origin);

}  // namespace heddle
