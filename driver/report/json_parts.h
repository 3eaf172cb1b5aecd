// What the JSON report and the HTML page both hold.
#pragma once

#include "report/json_writer.h"
#include "report/report.h"

namespace heddle {

// Each writes one member of the current object.
void write_timelines(JsonWriter& out, const Timelines& timelines);
void write_tests(JsonWriter& out, const std::vector<TestNote>& tests);
void write_classes(JsonWriter& out, const std::vector<ClassNote>& classes);
void write_coverage(JsonWriter& out, const LineCoverage& coverage);

}  // namespace heddle
