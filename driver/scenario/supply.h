// What the steps of a scenario have made, and what has become of it.
#pragma once

#include <optional>
#include <vector>

#include "scenario/scenario.h"

namespace heddle {

class Supply {
 public:
  struct Item {
    StepId id;
    ResourceId resource;
    StepId owner;               // The object that it is, or that it came from. May be kNoStep.
    bool is_shared = false;     // It is not the test's to end.
    bool is_ended = false;      // No further step may use it.
    bool is_destroyed = false;  // Not even its destructor.
  };

  Supply() = default;
  // All that the scenario makes; with `thread`, only what that one can use without waiting.
  Supply(const ClassModel& model, const Scenario& scenario, std::optional<size_t> thread = std::nullopt);

  const std::vector<Item>& items() const { return items_; }  // In the order of their indices.
  // Null if the step has made nothing.
  const Item* find(StepId id) const;
  // Those that a further step may use, if that is its receiver. A handle goes only to the object that it is
  // from.
  std::vector<StepId> usable(ResourceId resource, StepId receiver = kNoStep) const;

 private:
  void add(const ClassModel& model, const Step& step);
  void follow(const ClassModel& model, const Step& step);
  StepId owner_of(StepId id) const;

  std::vector<Item> items_;
  std::vector<uint32_t> numbers_;  // By id: the index into items_, plus 1.
};

}  // namespace heddle
