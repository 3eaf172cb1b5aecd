// The rules that take a failure to be the caller's doing, or by design. Each notes itself when it fires.
#pragma once

#include "classes/examine.h"
#include "report/finding.h"

namespace heddle {

// Many classes run listeners under a lock on purpose. One that is itself a function is made to be chained.
bool excuses_crossed_callbacks(const ClassUnderTest& subject, const Symptom& symptom);

// Such calls are most often for set-up, or for one thread. A lock that is forgotten shows beside a call that
// takes it.
bool excuses_unsynchronised(ClassUnderTest& subject, Worker& worker, const Symptom& symptom);

// Most classes are given their callbacks and strategies before they are shared. `finding` is the symptom's.
bool excuses_unlocked_setter(const ClassUnderTest& subject, const Finding& finding, const Symptom& symptom);

// Finds the methods that may show a state which lies within another call: hardly any class holds all its
// shards still to count them, or hides the calls that wait. The probes are of one state.
void learn_inexact_methods(ClassUnderTest& subject, const std::vector<Probe>& probes);

}  // namespace heddle
