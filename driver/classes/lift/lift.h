// Turns the calls that a program made on a class into the steps of a scenario.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "classes/class_under_test.h"
#include "classes/lift/draft.h"

namespace heddle {

struct LiftedTest {
  Draft draft;
  std::set<StepId> cut_short;  // The calls that threw, or were still running at the end.
  std::vector<SiteIdentity> points;
  std::set<std::string> generated;  // Arguments that could not be captured: "put.value".
  std::set<std::string> left_out;   // Methods that the harness cannot call.
  std::set<std::string> unmatched;  // Methods that were given a handle which no recorded call returned.
  bool owns_threads = false;
};

// `traced` is from trace_steps, with these sites and points. Throws Error if it has no call on the class.
LiftedTest lift(const ClassUnderTest& subject, const Response& traced, const SiteTable& sites,
                const std::vector<SiteIdentity>& points);

// The calls that returned, with their constructors, in the order in which they began.
std::vector<Step> lift_in_order(const ClassUnderTest& subject, const Response& traced,
                                const SiteTable& sites);

}  // namespace heddle
