// It looks for keys and parses no tree, since people paste only a part, and a pasted line may have a prefix.
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <utility>

#include "jobs/reproduce/stack/cleanup.h"
#include "jobs/reproduce/stack/formats.h"
#include "jobs/reproduce/stack/headline.h"
#include "jobs/reproduce/stack/whole_reports.h"

namespace heddle {
namespace {

using llvm::StringRef;

constexpr size_t kLongestReport = size_t{16} << 20;

// The text starts with its opening quote.
std::string consume_string(StringRef& text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  const StringRef literal = text.take_front(end + 1);
  text = text.substr(end + 1);
  const std::optional<std::string> value =
      llvm::expectedToStdOptional(llvm::json::parse<std::string>(literal, "text"));
  return value ? *value : literal.trim('"').str();
}

// What follows the key and its colon. Empty if the text lacks it.
StringRef after_key(StringRef text, StringRef key) {
  StringRef rest = text.split(("\"" + key + "\"").str()).second.ltrim();
  return rest.consume_front(":") ? rest.ltrim() : "";
}

// The text starts within the array, and is left after it.
PastedStack consume_frames(StringRef& text) {
  PastedStack stack{StackRole::Thread, {}};
  PastedFrame frame;
  while (!(text = text.substr(text.find_first_of("\"}]"))).empty() && !text.consume_front("]")) {
    if (text.consume_front("}")) {
      stack.frames.push_back(std::exchange(frame, {}));
      continue;
    }
    const std::string key = consume_string(text);
    text = text.ltrim(" :");
    const std::string value = text.starts_with("\"") ? consume_string(text) : "";
    if (key == "symbol") frame.function = parse_function_name(value);
    if (key == "sourceFile") frame.file = value;
    if (key == "sourceLine") frame.line = consume_number(text).value_or(0);
  }
  stack.waits = sign_of(stack) == FailureSign::Hang;
  return stack;
}

}  // namespace

void IpsReader::read(StringRef line, size_t number) {
  if (line_ == 0) {
    const auto has = [&](StringRef key) { return line.contains(key); };
    if (!has("\"") || std::ranges::none_of(std::array{"\"bug_type\"", "\"exception\"", "\"faultingThread\"",
                                                      "\"threads\"", "\"frames\""},
                                           has))
      return;
    line_ = number;
    prefix_ = line.take_front(line.find_first_of("{\""));
  }
  if (text_.size() < kLongestReport) text_ += drop_log_prefix(line, prefix_);
}

std::vector<CrashReport> IpsReader::finish() {
  if (!StringRef(text_).contains("\"imageOffset\"")) return {};
  CrashReport report;
  report.line = line_;
  for (const StringRef key : {"exception", "asi"}) {
    const Headline headline = read_headline(after_key(text_, key).split('}').first);
    report.sign = std::max(report.sign, headline.sign);
    if (!headline.exception.empty()) report.exception = headline.exception;
  }
  StringRef number = after_key(text_, "faultingThread");
  size_t failing = consume_number(number).value_or(-1);
  for (StringRef rest = text_; !(rest = after_key(rest, "frames")).empty();) {
    report.stacks.push_back(consume_frames(rest));
  }
  if (failing >= report.stacks.size()) {
    // The mark comes before the thread's frames.
    const StringRef before = StringRef(text_).split("\"triggered\"").first;
    failing = before.size() == text_.size() ? 0 : before.count("\"frames\"");
  }
  if (report.stacks.empty()) return {};
  const auto failed = report.stacks.begin() + std::ptrdiff_t(std::min(failing, report.stacks.size() - 1));
  failed->role = StackRole::Failing;
  std::rotate(report.stacks.begin(), failed, failed + 1);
  std::erase_if(report.stacks, [](const PastedStack& stack) { return stack.frames.empty(); });
  if (report.stacks.empty()) return {};
  if (report.sign <= FailureSign::Abort) report.sign = std::max(report.sign, sign_of(report.stacks[0]));
  return {std::move(report)};
}

}  // namespace heddle
