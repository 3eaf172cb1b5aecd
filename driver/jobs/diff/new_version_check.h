// Judges the new version alone, as `heddle check` does, in the tests that cannot be compared: those that call
// an added method, and those whose results differ even without concurrency.
#pragma once

#include <optional>
#include <vector>

#include "classes/generator.h"
#include "classes/triage.h"
#include "jobs/diff/versions.h"

namespace heddle {

class NewVersionCheck {
 public:
  // Keeps references.
  NewVersionCheck(Versions& versions, Reporter& reporter);

  // Reports their faults. None for a test that the time did not suffice for.
  std::vector<std::optional<Examination>> check(const std::vector<Test>& tests);

  // Adds the count to the report.
  void finish() const;

 private:
  void deliver(Finding finding);
  bool old_version_has(const Finding& finding);

  Versions& versions_;
  ClassUnderTest& subject_;
  Reporter& reporter_;
  Triage triage_;
  uint64_t tests_ = 0;
};

}  // namespace heddle
