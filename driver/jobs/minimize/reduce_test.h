// Steers the reducer through a lifted stress test, after Xu, Lei and Carver (ICST 2017): each candidate runs
// along the retained trace.
//
// Beyond the paper, a candidate must pass serially; and where the whole test cannot be judged, or its
// reduction gets stuck, excerpts of it are reduced instead.
#pragma once

#include <optional>
#include <vector>

#include "classes/lift/lift.h"
#include "jobs/minimize/original.h"
#include "jobs/minimize/trial.h"

namespace heddle {

class TestReducer {
 public:
  // Keeps a reference to all four.
  TestReducer(ClassUnderTest& subject, const LiftedTest& lifted, const OriginalFailure& original,
              Trials& trials);

  // Until the result is 1-minimal or the budget is spent. Throws Stopped.
  void run();

  // The smallest so far, also after Stopped.
  std::optional<Symptom> best() const;
  // Whether best() only stands in for the original, which never showed.
  bool is_substitute() const { return settled_for_ || (!best_ && !current_); }
  bool is_minimal() const { return is_minimal_ && !is_ahead(); }

 private:
  std::pair<size_t, size_t> extent_of(const Scenario& scenario) const;
  bool is_small_enough(const Scenario& scenario) const;
  bool is_ahead() const;
  bool should_stop() const;
  bool is_wanted(const Symptom& symptom);
  bool attempt(const Draft& draft);
  void search_excerpts();

  void reduce();
  void reduce_along_trace();
  void polish();

  ClassUnderTest& subject_;
  const LiftedTest& lifted_;
  const OriginalFailure& original_;
  Trials& trials_;
  std::optional<Symptom> current_;  // Being reduced.
  std::optional<Symptom> best_;     // Reduced as far as it goes.
  std::optional<Symptom> related_;  // In case the fault itself never shows.
  std::optional<FindingKind> settled_for_;
  uint64_t last_step_to_improve_ = UINT64_MAX;  // By the budget's count.
  bool is_minimal_ = false;
};

}  // namespace heddle
