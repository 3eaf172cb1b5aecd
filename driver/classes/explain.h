// The words of a finding about a class: why no serial order explains it, and which contract would.
#pragma once

#include <string>
#include <vector>

#include "classes/examine.h"

namespace heddle {

// The result as a report shows it: "true", "throws std::out_of_range", "blocks".
std::string result_text(const CallResult& call);

// For a symptom that is not a race and not a crash.
std::string headline_of(const ClassModel& model, const Symptom& symptom);
std::vector<std::string> explain_verdict(const ClassModel& model, const Symptom& symptom, Judge& judge);

// Lines for heddle.toml under which this test would be fine, or would not have been made; and what that
// gives up.
std::vector<std::string> contract_hints(const ClassUnderTest& subject, const Symptom& symptom,
                                        const TestRules& rules, const Runner& runner);

}  // namespace heddle
