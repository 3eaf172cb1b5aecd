// The candidates of a scan in words.
#pragma once

#include <string>
#include <vector>

#include "report/layout.h"
#include "report/report.h"

namespace heddle {

// As title_of, after the name of its class if it is from a scan.
std::string title_with_class(const Finding& finding);
// "lib::Pool is untested: ...", with the line for heddle.toml.
std::string class_sentence(const ClassNote& note);
// For the summary.
Lines class_lines(const std::vector<ClassNote>& classes);
// "12 candidates: 9 tested, 2 partly tested, 1 untested"
std::string class_counts(const std::vector<ClassNote>& classes);

}  // namespace heddle
