// A test's calls one after another, on both versions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classes/examine.h"
#include "jobs/diff/versions.h"

namespace heddle {

struct SerialRuns {
  std::vector<SerialOrder> orders;
  // For each order, how its calls ended; several ways only if the class has threads of its own.
  std::vector<std::vector<Outcome>> outcomes;
  Trace trace;  // Of the last order.
  Sequence clock_dependent;
  bool fails = false;
  uint64_t work = 0;
};

Request serial_request(const ClassUnderTest& subject, const Scenario& scenario,
                       std::vector<SerialOrder> orders);
// A few of the orders, the same for both versions. For tasks too.
SerialRuns run_serially(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario, bool traced);

struct SequentialDifference {
  SerialOrder order;
  uint32_t call = 0;  // The first that differs.
  Both<std::string> results;
  Both<bool> fails = {};  // The call blocks or crashes.
};

enum class PrivateState : uint8_t { LeftOut, Compared };

// `rules` say which results count. Once a call waits for a later one, the rest of its order is concurrent.
std::optional<SequentialDifference> first_difference(const Both<const SerialRuns*>& runs,
                                                     const TestRules& rules,
                                                     PrivateState state = PrivateState::LeftOut);

}  // namespace heddle
