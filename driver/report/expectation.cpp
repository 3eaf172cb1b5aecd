#include "report/expectation.h"

#include <llvm/ADT/StringExtras.h>

#include <span>

#include "report/manner.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostExpectationLines = 12;

// "file.cpp:12" or "file.cpp(12)".
bool read_position(llvm::StringRef position, FailedExpectation& expectation) {
  if (position == "unknown file") return true;
  const auto [file, line] = position.consume_back(")") ? position.rsplit('(') : position.rsplit(':');
  expectation.file = file.trim();
  return llvm::to_integer(line, expectation.line, 10);
}

// The line that opens a failure, and whatever text it has.
std::optional<FailedExpectation> read_opening(llvm::StringRef line) {
  for (const llvm::StringRef mark :
       {": Failure", ": FAILED:", ": ERROR: ", ": FATAL ERROR: ", ": error: in \"", ": fatal error: in \""}) {
    const size_t start = line.find(mark);
    FailedExpectation expectation;
    if (start == llvm::StringRef::npos || !read_position(line.take_front(start), expectation)) continue;
    llvm::StringRef rest = line.drop_front(start + mark.size());
    if (mark == ": Failure" && !rest.empty()) continue;
    if (mark.ends_with("\"")) {
      expectation.test = rest.split("\": ").first;
      rest = rest.split("\": ").second;
    }
    expectation.text = rest.trim();
    return expectation;
  }
  return std::nullopt;
}

void read_text(std::span<const std::string_view> lines, std::string& text) {
  for (const llvm::StringRef line : lines.first(std::min(lines.size(), kMostExpectationLines))) {
    if (line.trim().empty() || line.starts_with("[  ") || line.starts_with("====") || read_opening(line))
      break;
    text += concat('\n', line.rtrim().str());
  }
  text = trim(text);
}

// Boost.Test colours its output even where that is no terminal.
std::string without_colours(llvm::StringRef output) {
  std::string plain;
  while (!output.empty()) {
    const auto [before, after] = output.split("\x1b[");
    plain += before;
    output = after.ltrim("0123456789;");
    output.consume_front("m");
  }
  return plain;
}

}  // namespace

std::optional<FailedExpectation> find_failed_expectation(std::string_view output) {
  const std::string plain = without_colours(output);
  const std::vector<std::string_view> lines = lines_of(plain);
  std::string test;
  bool in_heading = false;  // Catch2 puts a test's name between two rules.
  for (size_t index = 0; index < lines.size(); ++index) {
    llvm::StringRef line = lines[index];
    if (line.starts_with("----------") && line.ltrim('-').empty()) {
      in_heading = !in_heading;
      if (in_heading && index + 1 < lines.size()) test = trim(lines[index + 1]);
    } else if (line.consume_front("[ RUN      ]") || line.consume_front("TEST CASE:")) {
      test = line.trim();
    } else if (std::optional<FailedExpectation> expectation = read_opening(line)) {
      if (expectation->test.empty()) expectation->test = test;
      read_text(std::span(lines).subspan(index + 1), expectation->text);
      return expectation;
    }
  }
  return std::nullopt;
}

std::string what_was_expected(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("Which is:"); });
  if (lines.empty()) return "";
  const llvm::StringRef first = lines.front();
  // GoogleTest gives each operand a line.
  if (first == "Expected equality of these values:" && lines.size() >= 3)
    return concat(lines[1], " == ", lines[2]);
  // The forms that quote source text. Any other is a message, in which numbers are values.
  if (first.starts_with("Value of: ") || first.starts_with("CHECK") || first.starts_with("REQUIRE"))
    return first.split(" THREW").first.str();
  for (const llvm::StringRef values : {", actual: ", " has failed"}) {
    if (first.contains(values)) return first.split(values).first.str();
  }
  return without_values(lines.size() > 1 ? concat(lines[0], ' ', lines[1]) : lines[0]);
}

}  // namespace heddle
