// Names the fault behind a symptom, so that one fault is one cluster whichever calls suffer from it.
//
// BALLERINA clusters by the methods that overlap, which gives a method without its lock one report for every
// other method. Here a race is named by the side that lacks a lock, and a failure by the function that was
// preempted between two steps that belong together, or by the one that came between them without a lock.
#pragma once

#include "classes/examine.h"
#include "report/diagnose.h"

namespace heddle {

// The fault where it shows: what a smaller test, or another version under the same test, must show to show
// the same. All wrong results are one. Costs a traced execution for a hang, a race or an exception. For tasks
// too. By default all that is not the harness's is the class's own code.
Fault fault_of(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom,
               const OwnCode& own = nullptr);

// The fault with its culprits for places, from which a finding takes its id. `races` and `trace` are
// those of one traced execution of the symptom.
Fault blame(const ClassUnderTest& subject, const Symptom& symptom, const std::vector<Race>& races,
            const Trace& trace);
// The same at the cost of that execution.
Fault blame(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom);

}  // namespace heddle
