// The values that generated calls are given.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/model.h"
#include "scenario/scenario.h"
#include "support/random.h"

namespace heddle {

// Keys come from very few values, so that calls collide; payloads from more, so that results tell calls
// apart. Now and then a value is a constant of the class, or one that was seen at run time.
class ValuePool {
 public:
  explicit ValuePool(const ClassModel& model);  // Keeps a reference.

  // `objects` is how many the scenario has. The receiver is one of them, at random.
  Call random_call(uint32_t operation, uint32_t objects, Random& random) const;
  Value random_value(const Type& type, uint32_t objects, Random& random) const;

  // Up to `limit` different calls on `object`, plainest first and the same every time: for constructors to
  // try, for observations, and for a search that goes breadth first.
  std::vector<Call> plain_calls(uint32_t operation, uint32_t object, uint32_t objects, size_t limit) const;

  // Gives `call` one of the arguments of `other`, where their types agree. False if none does.
  bool collide(Call& call, const Call& other, Random& random) const;

  // From comparisons seen at run time. Addresses and repeats are ignored, and the pool stays small.
  void add_integer(int64_t value);
  void add_string(std::string value);
  // From CallResult::text: an id that one call returned may be what another needs.
  void add_result(std::string_view text);

 private:
  int64_t random_integer(const Type& type, Random& random) const;
  std::string random_string(const Type& type, Random& random) const;

  const ClassModel* model_;
  Constants constants_;
};

// The first value that a reader would think of: 1, "a", a pointer that is not null.
Value plain_value(const Type& type);

// For shrinking: what differs in one place and is strictly simpler, simplest first. Repeating it ends.
std::vector<Value> simpler_values(const Type& type, const Value& value);
std::vector<Call> simpler_calls(const ClassModel& model, const Call& call);

}  // namespace heddle
