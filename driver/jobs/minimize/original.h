// The failure of a stress test, against which the symptoms of smaller tests are held.
#pragma once

#include "classes/examine.h"
#include "classes/lift/class_code.h"
#include "report/diagnose.h"
#include "report/finding.h"

namespace heddle {

// The race in its execution that a finding is about; null for any other kind.
const Race* race_of(const Finding& finding);

class OriginalFailure {
 public:
  // Keeps a reference to the subject.
  OriginalFailure(ClassUnderTest& subject, const Finding& original);

  // False if it was the test's own code that failed. Then wrong results are what there is to look for.
  bool lies_in_class() const { return !fault_.places.empty(); }
  // May run the symptom's test.
  bool is_shown_by(const Symptom& symptom) const;
  // Short of the same fault, what could have led to it.
  bool may_follow_from(const Symptom& symptom) const;

 private:
  OwnCode own_code() const;

  ClassUnderTest& subject_;
  ClassCode code_;
  Fault fault_;
};

}  // namespace heddle
