// A Scenario as a C++ program that needs nothing of Heddle.
#pragma once

#include <string>
#include <vector>

#include "heddle/abi/protocol.h"
#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

// What one serial order gave.
struct SerialOutcome {
  SerialOrder order;
  std::vector<CallResult> calls;  // Outcome::calls, as it came.
};

struct TestDescription {
  std::string comment;  // Heads the file. Plain text, of any number of lines.
  // Of every serial order, whatever the finding: they also say which calls may throw or stay blocked. If
  // there are none, no call may do either.
  std::vector<SerialOutcome> serial;
  // False if the fault is a crash, a race or a hang: then the test is short and compares no results.
  bool compare_results = true;
  bool real_time = true;  // False if a call need not take effect before one that starts after it has ended.
  // False if the fault needs a stale load or an early store, which a lock round each call would prevent.
  bool orders_calls = true;
  bool ignores_races = false;      // As the search did, so that it passes once its own fault is gone.
  bool uses_files = false;         // Then it runs in a temporary folder, since nothing else confines it.
  std::vector<size_t> uncompared;  // Calls whose results do not count, indexed as Outcome::calls.
};

std::string test_source(const ClassModel& model, const Scenario& scenario, const TestDescription& test);

}  // namespace heddle
