// The steps of a scenario as the statements of a saved test, with variables for what they make.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "scenario/spelling.h"

namespace heddle {

class TestSteps {
 public:
  using Lines = std::vector<std::string>;

  // Keeps a reference to both. `calls` is all_calls, and `may_fail` those that may throw or not be made.
  TestSteps(const ClassModel& model, const std::vector<Step>& calls, std::set<StepId> may_fail);

  // Whether the step has a variable.
  bool keeps(const Step& step) const { return names_.contains(step.id); }
  std::string declaration(const Step& step) const;

  struct Style {
    bool declares = false;  // Its variable.
    bool shows = false;     // It adds its result to `out`.
    bool is_alone = false;
  };
  Lines statements(const Step& step, Style style);

 private:
  // What a variable is to the resource.
  enum class Holding : uint8_t { Value, Pointer, SmartPointer };

  Holding holding_of(const Step& maker) const;
  std::string type_of(const Step& maker) const;
  Receiver receiver_of(ResourceId resource, StepId id) const;
  ValueContext context_of(const Step& step);
  std::string condition_of(const Step& step) const;
  Lines destruction(const Step& step) const;

  const ClassModel& model_;
  std::map<StepId, std::string> names_;
  std::map<StepId, const Step*> steps_;
  std::set<StepId> may_fail_;
  size_t variables_ = 0;
};

// On one line if that is short.
TestSteps::Lines block(const std::string& opening, const TestSteps::Lines& body, const std::string& closing);

}  // namespace heddle
