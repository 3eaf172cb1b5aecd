// The serial outcomes of tests that the generator writes again, as it often does for a class with few
// methods. Tasks only read it, and it grows between rounds, so that a search stays repeatable.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "classes/serial_orders.h"

namespace heddle {

class SerialCache {
 public:
  struct Entry {
    uint64_t key = 0;
    RunsByOrder runs;
  };

  // Of all that the serial outcomes of a test depend on.
  static uint64_t key_of(const EncodedScenario& scenario, const Plan& plan, bool owns_threads);

  // Null for a test that has not been seen. Most never come again, so their runs are only kept once one has.
  const RunsByOrder* find(uint64_t key) const;
  void add(Entry entry);

 private:
  std::unordered_map<uint64_t, RunsByOrder> runs_;
  size_t size_ = 0;  // Tests and orders.
};

}  // namespace heddle
