// Reduces a symptom to the fewest calls and threads, the simplest values and the fewest preemptions.
#pragma once

#include <functional>
#include <optional>

#include "jobs/common/examine.h"

namespace heddle {

// Offers `still_fails` ever smaller scenarios that the contract allows, and returns the last that it
// accepted.
Scenario shrink_scenario(const ClassUnderTest& subject, Scenario scenario,
                         const std::function<bool(const Scenario&)>& still_fails);

using SameFault = std::function<bool(const Symptom&)>;

// By default a smaller test must show the same kind, and a crash or a race at the same place. The work is
// bounded, also once the time is up.
Symptom shrink(const ClassUnderTest& subject, Worker& worker, Symptom symptom,
               SameFault same_fault = nullptr);

}  // namespace heddle
