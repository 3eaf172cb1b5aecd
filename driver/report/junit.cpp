// JUnit XML, in the schema of Apache Ant's junit task.
#include <algorithm>
#include <ctime>
#include <set>

#include "report/class_text.h"
#include "report/formats.h"
#include "report/text.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += letter;
    }
    // XML has no way to spell these two.
    if (result.ends_with("\uFFFE") || result.ends_with("\uFFFF")) result.back() = '\xBD';
  }
  return result;
}

std::string xml_attribute(std::string_view name, std::string_view value) {
  return concat(' ', name, "=\"", xml_text(value), '"');
}

std::string timestamp() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now, &parts))};
}

class TestCases {
 public:
  explicit TestCases(std::string suite) : suite_(std::move(suite)) {}

  void add(std::string_view name, const std::string& content = "") {
    // Some readers keep only the first case of a name.
    std::string unique(name);
    for (size_t number = 2; !names_.insert(xml_text(unique)).second; ++number)
      unique = concat(name, " (", number, ')');
    xml_ += concat("  <testcase", xml_attribute("name", unique), xml_attribute("classname", suite_),
                   " time=\"0\">", content, "</testcase>\n");
  }

  void add_problem(std::string_view name, std::string_view element, std::string_view type,
                   std::string_view message, std::string_view text) {
    ++(element == "failure" ? failures_ : errors_);
    add(name, concat('<', element, xml_attribute("type", type), xml_attribute("message", message), '>',
                     xml_text(text), "</", element, '>'));
  }

  void add_skipped(std::string_view name, std::string_view why) {
    ++skipped_;
    add(name, concat("<skipped", xml_attribute("message", why), "/>"));
  }

  size_t count() const { return names_.size(); }
  size_t failures() const { return failures_; }
  size_t errors() const { return errors_; }
  size_t skipped() const { return skipped_; }
  const std::string& xml() const { return xml_; }

 private:
  std::string suite_;
  std::string xml_;
  std::set<std::string> names_;
  size_t failures_ = 0;
  size_t errors_ = 0;
  size_t skipped_ = 0;
};

// False if none of the findings has one of the ids.
bool add_failures(const std::string& name, const std::vector<std::string>& ids,
                  const std::vector<Finding>& findings, TestCases& cases) {
  std::vector<std::string> texts;
  const Finding* first = nullptr;
  for (const Finding& finding : findings) {
    if (std::ranges::count(ids, finding.id) == 0) continue;
    if (first == nullptr) first = &finding;
    texts.push_back(join(finding_text(finding), "\n"));
  }
  if (first != nullptr)
    cases.add_problem(name, "failure", name_of(first->kind), title_of(*first), join(texts, "\n\n"));
  return first != nullptr;
}

void add_class(const ClassNote& note, const std::vector<Finding>& findings, TestCases& cases) {
  if (add_failures(note.name, note.findings, findings, cases)) return;
  note.state == ClassState::Untested ? cases.add_skipped(note.name, class_sentence(note))
                                     : cases.add(note.name);
}

void add_test(const TestNote& test, const std::vector<Finding>& findings, TestCases& cases) {
  if (add_failures(test.name, test.findings, findings, cases)) return;
  if (test.state == TestState::Searched) return cases.add(test.name);
  cases.add_skipped(test.name, test.state == TestState::NoThreads ? "it starts no thread" : test.reason);
}

}  // namespace

std::string format_junit(const Report& report) {
  const std::string suite(trim(concat("heddle ", report.command, ' ', report.scope.subject)));
  const std::string error = report.error.empty() && report.interrupted ? "interrupted" : report.error;
  TestCases cases(suite);
  for (const TestNote& test : report.scope.tests) add_test(test, report.findings, cases);
  for (const ClassNote& note : report.scope.classes.value_or(std::vector<ClassNote>()))
    add_class(note, report.findings, cases);
  for (const Finding& finding : report.findings) {
    if (finding.details.contains("test_case") || (report.scope.classes && finding.details.contains("class")))
      continue;
    cases.add_problem(finding.id, "failure", name_of(finding.kind), title_of(finding),
                      join(finding_text(finding), "\n"));
  }
  if (!error.empty()) cases.add_problem("search", "error", "error", error.substr(0, error.find('\n')), error);
  if (cases.count() == 0) cases.add("search");
  for (const Finding& finding : report.other_findings)
    cases.add_skipped(finding.id, concat(title_of(finding), " (", finding.excuse, ')'));
  for (const auto& [method, reason] : report.scope.skipped) cases.add_skipped(method, reason);
  const auto number = [](std::string_view name, size_t value) {
    return xml_attribute(name, std::to_string(value));
  };
  return concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite", xml_attribute("name", suite),
                xml_attribute("timestamp", timestamp()), " hostname=\"localhost\"",
                number("tests", cases.count()), number("failures", cases.failures()),
                number("errors", cases.errors()), number("skipped", cases.skipped()),
                xml_attribute("time", fixed(report.stats.build_seconds + report.stats.search_seconds, 3)),
                ">\n  <properties/>\n", cases.xml(), "  <system-out>",
                xml_text(join(summary_text(report), "\n")), "</system-out>\n  <system-err/>\n</testsuite>\n");
}

}  // namespace heddle
