// What a finding has to do with memory orders: which processors can show it, and which orders remove it.
#pragma once

#include <string>

#include "analysis/order_search.h"
#include "report/finding.h"

namespace heddle {

// `key` is the finding's among the Failures of `run_test`. Keeps to the time, as Stage::Shrinking does.
void examine_memory_orders(const Explorer& explorer, Finding& finding, const std::string& key,
                           const TestRunner& run_test);
// For a finding of a whole program. `key` is its sketch's id.
void examine_memory_orders(Explorer& explorer, Finding& finding, const std::string& key);

}  // namespace heddle
