// The search of one class, for `heddle check` and `heddle scan`.
#pragma once

#include <string>
#include <vector>

#include "classes/generator.h"
#include "report/reporter.h"

namespace heddle {

struct FailedTest {
  std::string scenario;  // As store_scenario writes it.
  Plan replay;

  void fields(auto& visit) { visit(scenario, replay); }
};

// What one search hands on to the next, also across edits of the class.
struct Learnt {
  uint64_t searches = 0;
  bool is_growing = true;           // The last search was still reaching new code when it ended.
  std::vector<SiteIdentity> sites;  // That have run beside another thread.
  uint64_t pairs = 0;               // The most pairs of methods that one search has run.
  std::vector<std::string> tests;   // Each was the first to reach some site.
  std::vector<FailedTest> failed;

  void fields(auto& visit) { visit(searches, is_growing, sites, pairs, tests, failed); }
};

struct CheckShare {
  Guidance guidance = Guidance::Guided;
  std::string prefix;  // Of the names in the summary.
  // Fractions of the budget. Between the two, the search goes on only while it reaches new code.
  double at_least = 1;
  double until = 1;
  // If given, the search starts from it and adds to it, and the report says how each line ran.
  Learnt* learnt = nullptr;
};

// Throws Error if it found nothing and has not tested the class.
void check_class(ClassUnderTest& subject, const CheckShare& share, Reporter& reporter);

}  // namespace heddle
