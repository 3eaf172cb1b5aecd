// Reduces a symptom to the fewest calls and threads, the simplest values and the fewest preemptions.
#pragma once

#include <functional>
#include <optional>

#include "classes/examine.h"

namespace heddle {

// Offers `still_fails` ever smaller scenarios that the contract allows, and returns the last that it
// accepted. Like shrink, it is a Stage::Shrinking: it ends in time and at Ctrl-C, with the best so far.
Scenario shrink_scenario(const ClassUnderTest& subject, Scenario scenario,
                         const std::function<bool(const Scenario&)>& still_fails);

using SameFault = std::function<bool(const Symptom&)>;

// By default a smaller test must show the same Fault, as fault_of tells it.
Symptom shrink(const ClassUnderTest& subject, Worker& worker, Symptom symptom,
               SameFault same_fault = nullptr);

}  // namespace heddle
