// What probes and tests have shown of each method.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classes/prefix_tree.h"

namespace heddle {

bool is_harness_file(std::string_view file);

struct MethodStats {
  uint32_t probes = 0;
  uint32_t failures = 0;  // Crashed or met a limit, alone.
  uint32_t limits = 0;
  uint32_t long_calls = 0;  // Too long for a probe's trace.
  bool blocks = false;
  bool waits = false;
  bool writes = false;
  bool splits = false;       // Another call can come between two of its steps.
  bool seen_inside = false;  // Some instrumented code ran in it.
  bool lacks_body = false;   // The harness calls it in code that has no sites.
  bool uncontrolled = false;
  std::string forbidden;  // Why, if a job says so or a call of it was refused.
  std::string trouble;    // Of the last failure.

  bool is_long() const { return 4 * long_calls > probes; }
};

class MethodStatsTable {
 public:
  explicit MethodStatsTable(const ClassUnderTest& subject);

  const MethodStats& of(uint32_t operation) const { return method_stats_[operation]; }
  void learn(const Probe& probe);
  void forbid(uint32_t operation, std::string reason) {
    method_stats_[operation].forbidden = std::move(reason);
  }

  // Why no test should call it; empty if one may.
  std::string objection(uint32_t operation) const;
  // Whether to call it at all: each further try of a call that runs into a limit is expensive.
  bool is_worth_calling(uint32_t operation) const;
  // How often to choose it for a thread, beside the others.
  uint32_t weight(uint32_t operation) const;
  // Whether it can look at the state after the threads, at no risk of blocking or crashing.
  bool is_safe_observer(uint32_t operation) const;

 private:
  const ClassUnderTest& subject_;
  std::vector<MethodStats> method_stats_;
};

}  // namespace heddle
