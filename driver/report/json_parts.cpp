#include "report/json_parts.h"

#include <llvm/ADT/STLExtras.h>

#include "report/timeline.h"
#include "support/files.h"

namespace heddle {
namespace {

// Indented, each number would take a line.
void write_on_one_line(JsonWriter& out, llvm::function_ref<void(JsonWriter&)> write_members) {
  out.rawValue([&](llvm::raw_ostream& stream) {
    JsonWriter line(stream);
    line.object([&] { write_members(line); });
  });
}

void write_timeline(JsonWriter& out, std::string_view name, const Timeline& timeline) {
  out.attributeObject(name, [&] {
    out.member("threads", timeline.threads);
    out.member("events", timeline.events);
    out.member("fault", timeline.fault);
    out.member("first_difference", timeline.first_difference);
    out.attributeArray("rows", [&] {
      for (const TimelineRow& row : timeline.rows)
        out.put(llvm::make_pointee_range(TimelineRow::fields(row)));
    });
  });
}

}  // namespace

void write_timelines(JsonWriter& out, const Timelines& timelines) {
  out.attributeBegin("timelines");
  write_on_one_line(out, [&](JsonWriter& line) {
    line.member("strings", timelines.strings);
    write_timeline(line, "failing", timelines.failing);
    if (timelines.passing) write_timeline(line, "passing", *timelines.passing);
  });
  out.attributeEnd();
}

void write_tests(JsonWriter& out, const std::vector<TestNote>& tests) {
  out.objects("tests", tests, [&](const TestNote& test) {
    out.member("name", test.name);
    out.member("state", kTestStateNames[static_cast<size_t>(test.state)]);
    out.optional_member("reason", test.reason);
    out.member("executions", test.executions);
    out.member("findings", test.findings);
    out.member("concurrent_lines", test.concurrent_lines);
    out.member("shared_lines", test.shared_lines);
  });
}

void write_classes(JsonWriter& out, const std::vector<ClassNote>& classes) {
  out.objects("classes", classes, [&](const ClassNote& one) {
    out.member("name", one.name);
    out.member("header", one.header);
    out.member("evidence", one.evidence);
    out.member("state", kClassStateNames[static_cast<size_t>(one.state)]);
    out.optional_member("reason", one.reason);
    out.optional_member("remedy", one.remedy);
    out.optional_member("through", one.through);
    out.member("methods", one.methods);
    out.member("tested_methods", one.tested_methods);
    out.member("executions", one.executions);
    out.member("findings", one.findings);
    out.member("notes", one.notes);
  });
}

void write_coverage(JsonWriter& out, const LineCoverage& coverage) {
  out.attributeArray("coverage", [&] {
    for (const auto& [file, lines] : coverage) {
      std::vector<std::vector<uint32_t>> by_state(kLineStateNames.size());
      for (const auto& [line, state] : lines) by_state[static_cast<size_t>(state)].push_back(line);
      write_on_one_line(out, [&](JsonWriter& entry) {
        entry.member("file", display_path(file));
        for (const auto& [name, numbers] : llvm::zip(kLineStateNames, by_state)) entry.member(name, numbers);
      });
    }
  });
}

}  // namespace heddle
