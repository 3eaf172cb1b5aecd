// The values that generated calls are given.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/model.h"
#include "scenario/supply.h"
#include "support/random.h"

namespace heddle {

// Keys come from very few values, so that calls collide; payloads from more, so that results tell calls
// apart. Now and then a value is a constant of the class, or one that was seen at run time.
class ValuePool {
 public:
  explicit ValuePool(const ClassModel& model);  // Keeps a reference.

  // Nothing if the supply lacks what it needs. Without `receiver`, that is drawn too.
  std::optional<Step> random_step(uint32_t operation, const Supply& supply, Random& random,
                                  StepId receiver = kNoStep) const;
  // Likewise. `receiver` is that of its step.
  std::optional<Value> random_value(const Type& type, const Supply& supply, StepId receiver,
                                    Random& random) const;

  // Gives `step` one of the arguments of `other`, where their types agree. False if none does.
  bool collide(Step& step, const Step& other, Random& random) const;

  // From comparisons seen at run time. Addresses and repeats are ignored, and the pool stays small.
  void add_integer(int64_t value);
  // Lets a time-out be -1 too, which by convention is for ever. A shorter one hides a lost wake-up.
  void add_endless_wait(uint32_t operation, size_t parameter) {
    endless_waits_.emplace(operation, parameter);
  }
  void add_string(std::string value);
  // From CallResult::text: an id that one call returned may be what another needs.
  void add_result(std::string_view text);

 private:
  int64_t random_integer(const Type& type, Random& random) const;
  std::string random_string(const Type& type, Random& random) const;

  const ClassModel* model_;
  Constants constants_;
  std::set<std::pair<uint32_t, size_t>> endless_waits_;
};

// Up to `limit` different steps, plainest first and the same every time: for constructors to try, for
// observations, and for a search that goes breadth first.
std::vector<Step> plain_steps(const ClassModel& model, uint32_t operation, const Supply& supply,
                              StepId receiver, size_t limit);
// The first value that a reader would think of: 1, "a", a pointer that is not null. A resource is kNoStep.
Value plain_value(const Type& type);
std::vector<Value> plain_values(const Type& type, size_t limit);

// Whether a step of the operation can be given the resource.
bool takes(const Operation& operation, ResourceId resource);
// The plainest step that is given this item. Nothing if it needs another too, besides the item's owner.
std::optional<Step> step_on(const ClassModel& model, uint32_t operation, const Supply::Item& item);

// For shrinking: what differs in one place and is strictly simpler, simplest first. Repeating it ends.
std::vector<Value> simpler_values(const Type& type, const Value& value);
std::vector<Step> simpler_steps(const ClassModel& model, const Step& step);

}  // namespace heddle
