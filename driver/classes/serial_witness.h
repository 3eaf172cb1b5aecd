// Some schedules of a test happen to make its calls one after another. They are serial orders that need not
// be run again, and often explain all other outcomes.
#pragma once

#include <vector>

#include "classes/serial_orders.h"

namespace heddle {

class SerialWitnesses {
 public:
  // Keeps a reference to those that are serial.
  explicit SerialWitnesses(const std::vector<Outcome>& outcomes);

  // Whether one has the same results, in an order that keeps each call behind those that had returned.
  bool explain(const Outcome& outcome) const;

 private:
  struct Witness {
    const Outcome* outcome;
    Sequence order;
  };

  std::vector<Witness> witnesses_;
};

}  // namespace heddle
