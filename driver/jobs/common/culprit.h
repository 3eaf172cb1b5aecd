// Names the fault behind a symptom, so that one fault is one cluster whichever calls suffer from it.
//
// BALLERINA clusters by the methods that overlap, which gives a method without its lock one report for every
// other method. Here a race is named by the side that lacks a lock, and any other failure by the race that
// came before it, or else by the function that was preempted between two steps that belong together.
#pragma once

#include <string>
#include <vector>

#include "jobs/common/examine.h"

namespace heddle {

// `races` and `trace` are those of one traced execution of the symptom. The names are qualified functions, or
// for a lost wake-up what is waited on.
std::vector<std::string> culprits_of(const ClassUnderTest& subject, const Symptom& symptom,
                                     const std::vector<Race>& races, const Trace& trace);

// The id of the finding that the symptom would become. Costs one traced execution.
std::string identify(const ClassUnderTest& subject, Worker& worker, const Symptom& symptom);
std::string fault_id(const ClassModel& model, FindingKind kind, std::vector<std::string> culprits);

// Livelock if a thread was left spinning, and otherwise the symptom's kind.
FindingKind traced_kind(const Symptom& symptom, const Trace& trace);

}  // namespace heddle
