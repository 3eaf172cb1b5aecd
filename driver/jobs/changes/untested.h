// Changed code that a comparison of two versions did not test.
#pragma once

#include <string>
#include <vector>

#include "report/reporter.h"

namespace heddle {

struct UntestedChange {
  std::string what;  // "Queue::visit (queue.h:40)"
  std::string reason;
  bool by_request = false;  // An option left it out.
};

// Lists them in the summary, and under `untested` in the report's scope. Throws Error if the job would
// otherwise pass although one was neither requested nor `allowed`. `advice` ends that message.
void report_untested(const std::vector<UntestedChange>& changes, bool allowed, const std::string& advice,
                     Reporter& reporter);

}  // namespace heddle
