// Runs a candidate test to see whether it still shows the fault.
#pragma once

#include <functional>
#include <optional>

#include "classes/examine.h"
#include "classes/lift/draft.h"

namespace heddle {

enum class Steering : uint8_t { Guided, Unguided };

// Whether the judge can run all serial orders in little time. Where the class has threads of its own, it runs
// each under many schedules.
bool is_easily_judged(const Scenario& scenario, bool owns_threads);

class Trials {
 public:
  using Wanted = std::function<bool(const Symptom&)>;

  Trials(ClassUnderTest& subject, Steering steering, bool owns_threads)
      : subject_(subject), steering_(steering), owns_threads_(owns_threads) {}

  // Follows the draft's trace, and then searches briefly. A test that is not easily judged has to fail, hang
  // or throw where a few likely serial orders do not; wrong results go unnoticed in it.
  std::optional<Symptom> attempt(const Draft& draft, const Wanted& wanted);

  // The symptom's test with the trace that shows it.
  Draft draft_of(const Symptom& symptom);

  // How many attempts succeeded in their very first execution, and how many at all.
  uint64_t at_once() const { return at_once_; }
  uint64_t successes() const { return successes_; }

 private:
  Plan plan_for(const Draft& draft);
  std::optional<Symptom> attempt_small(const Draft& draft, const Wanted& wanted);
  std::optional<Symptom> attempt_large(const Draft& draft, const Wanted& wanted);
  bool passes_serially(const Symptom& symptom);

  ClassUnderTest& subject_;
  Steering steering_;
  bool owns_threads_;
  uint64_t plans_ = 0;
  uint64_t at_once_ = 0;
  uint64_t successes_ = 0;
};

}  // namespace heddle
