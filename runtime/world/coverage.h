// What the executions of one request have reached: sites, the threads that ran them, and code without
// instrumentation.
#pragma once

#include <vector>

#include "base/index_map.h"
#include "heddle/abi/protocol.h"

namespace heddle::rt {

class Coverage {
 public:
  Coverage(const Plan& plan, Response& response);

  // Returns whether the site needs no more watching.
  bool add(SiteId site);
  // A call that may leave instrumented code.
  void add_call(uintptr_t target, SiteId site);
  // Whether to report those in the next execution.
  bool wants_calls() const;

 private:
  struct Watch {
    uint64_t first_execution;
    uint32_t entry;  // 1 + an index into Response::site_threads, or 0.
  };

  const Plan& plan_;
  Response& response_;
  IndexMap sites_;
  std::vector<Watch> watches_;
  IndexMap targets_;
};

}  // namespace heddle::rt
