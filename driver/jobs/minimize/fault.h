// The failure of a stress test, in terms by which a smaller test can be seen to show the same.
#pragma once

#include <set>
#include <string>

#include "jobs/common/examine.h"
#include "jobs/minimize/class_code.h"
#include "report/finding.h"

namespace heddle {

class Fault {
 public:
  // Keeps a reference to the subject.
  Fault(const ClassUnderTest& subject, const Finding& original);

  // False if it was the test's own code that failed. Then wrong results are what there is to look for.
  bool lies_in_class() const { return !functions_.empty(); }
  bool is_shown_by(const Symptom& symptom) const;
  // Short of the same fault, what could have led to it.
  bool may_follow_from(const Symptom& symptom) const;

 private:
  bool fails_alike(const Outcome& outcome) const;
  bool throws_alike(const Symptom& symptom) const;

  const ClassUnderTest& subject_;
  ClassCode code_;
  FindingKind kind_;
  std::string message_;
  std::set<std::string> functions_;  // The innermost of the class's, in each stack.
  std::set<uint32_t> lines_;
};

}  // namespace heddle
