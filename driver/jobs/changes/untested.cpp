#include "jobs/changes/untested.h"

#include <algorithm>

#include "support/error.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {

void report_untested(const std::vector<UntestedChange>& changes, bool allowed, const std::string& advice,
                     Reporter& reporter) {
  constexpr size_t kMostListed = 20;
  if (changes.empty()) return;
  std::vector<std::string> lines;
  for (const UntestedChange& change : changes) lines.push_back(concat(change.what, ": ", change.reason));
  Report& report = reporter.report();
  report.scope.details["untested"] = lines;
  report.exhaustive = false;
  if (lines.size() > kMostListed) {
    lines.resize(kMostListed);
    lines.push_back(concat("and ", changes.size() - kMostListed, " more"));
  }
  if (!allowed && report.findings.empty() && !interrupted() &&
      !std::ranges::all_of(changes, &UntestedChange::by_request))
    throw Error(concat("changed code was not tested:\n  ", join(lines, "\n  "), "\n", advice));
  report.scope.notes.push_back(concat("Changed, but not tested: ", join(lines, "; "), "."));
}

}  // namespace heddle
