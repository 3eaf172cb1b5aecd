// What the user reads. No line is wider than kPageWidth, but for paths and commands, which must stay whole.
#pragma once

#include "report/finding.h"
#include "report/layout.h"
#include "report/report.h"

namespace heddle {

// `when` goes beside the title: "test 38, 0.02 s".
Lines finding_text(const Finding& finding, const std::string& when = "");
// One line, for a finding that is not shown in full.
std::string brief_text(const Finding& finding, const std::string& remark);
Lines summary_text(const Report& report);
// The summary's parts: "2 findings in stress (…)", and what was and was not covered.
std::string verdict_text(const Report& report);
std::vector<std::string> scope_sentences(const Report& report);

// A frame on each line; runs of standard library frames are folded, and the harness's are left out.
Lines stack_text(const Stack& stack);

std::string replay_line(const Finding& finding);

}  // namespace heddle
