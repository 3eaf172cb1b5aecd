// From a symptom to a Finding that is ready for the Reporter, with its schedule and its C++ test.
#pragma once

#include <optional>
#include <vector>

#include "classes/examine.h"
#include "report/finding.h"

namespace heddle {

// Whether the symptom stands once spin loops get far longer, and serial orders far more schedules. Also true
// if there is no time to find out: confirm_symptom decides.
bool recurs_with_higher_limits(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom);

// See report/memory_orders.h.
enum class OrderAdvice : uint8_t { Given, None };

// Replays it in a fresh process and judges it again. None if it did not stand. Shrink first. Keeps to the
// time and outlasts Ctrl-C, as follow_up.h says: if it is stopped, the finding has no execution and may be in
// doubt.
std::optional<Finding> confirm_symptom(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom,
                                       OrderAdvice advice = OrderAdvice::Given);

// Every fault that a traced execution of the scenario shows: what went wrong first, and then its races.
std::vector<Finding> findings_of(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                                 const ExecutionPtr& execution);

// Sets the stack to where this call last threw.
void point_at_throw(Finding& finding, const Execution& execution, uint32_t call);

// Fills in what any finding about a scenario has: the counts, the texts of the calls, and the schedule.
void attach_scenario(Finding& finding, const ClassUnderTest& subject, const Scenario& scenario);

}  // namespace heddle
