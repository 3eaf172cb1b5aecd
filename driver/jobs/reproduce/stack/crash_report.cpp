// One pass groups frames into stacks, and stacks into reports. Only lines near a stack are read closely.
#include "jobs/reproduce/stack/crash_report.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <utility>

#include "jobs/reproduce/stack/cleanup.h"
#include "jobs/reproduce/stack/formats.h"
#include "jobs/reproduce/stack/headline.h"
#include "jobs/reproduce/stack/unwrap.h"
#include "jobs/reproduce/stack/whole_reports.h"

namespace heddle {
namespace {

using llvm::StringRef;

// Counted without blank lines.
constexpr size_t kHeadlineReach = 48;     // A macOS report names the signal this far above the stack.
constexpr size_t kMostWrappedLines = 64;  // Of one frame.
constexpr size_t kNumberedGap = 400;      // `bt full` prints every local between two frames.

class ReportBuilder {
 public:
  // `above` holds the lines since the previous stack.
  void add(PastedStack stack, const std::deque<std::string>& above, size_t line) {
    Headline summary;
    int thread = -1;
    for (const std::string& text : above) {
      Headline headline = read_headline(text);
      // A new failure: what came before it was the end of the last report.
      if (headline.sign != FailureSign::Unknown || headline.role) summary.role = headline.role;
      summary.sign = std::max(summary.sign, headline.sign);
      if (!headline.exception.empty()) summary.exception = std::move(headline.exception);
      if (headline.failed) summary.thread = headline.thread;
      if (headline.role) thread = headline.thread;
    }
    stack.role = summary.role.value_or(StackRole::Failing);
    stack.waits = sign_of(stack) == FailureSign::Hang;
    if (starts_report(stack, summary, thread)) {
      reports_.emplace_back().line = line;
      failed_thread_ = -1;
      threads_.clear();
    }
    if (summary.thread >= 0) failed_thread_ = summary.thread;
    CrashReport& report = reports_.back();
    report.sign = std::max(report.sign, summary.sign);
    if (report.exception.empty()) report.exception = summary.exception;
    if (stack.role == StackRole::Thread && thread >= 0) {
      threads_.insert(thread);
      if (thread == failed_thread_ && report.sign != FailureSign::Unknown) stack.role = StackRole::Failing;
    }
    place(std::move(stack), report);
  }

  // For a message that names a place, in case no stack follows it.
  void add_message(PastedFrame frame, StringRef text, size_t line) {
    messages_.push_back({sign_in_words(text), "", line, {{StackRole::Failing, {std::move(frame)}}}});
  }

  // A shell or a signal handler names the failure after the stack.
  void add_below(StringRef text) {
    if (!reports_.empty()) below_.emplace_back(reports_.size() - 1, read_headline(text).sign);
  }

  std::vector<CrashReport> finish() {
    for (CrashReport& report : reports_) conclude(report);
    for (const auto& [index, sign] : below_) {
      if (reports_[index].sign == FailureSign::Unknown) reports_[index].sign = sign;
    }
    return std::move(reports_);
  }

  const std::vector<CrashReport>& messages() const { return messages_; }

 private:
  bool starts_report(const PastedStack& stack, const Headline& summary, int thread) const {
    if (reports_.empty()) return true;
    if (stack.role == StackRole::Thread) {
      // lldb repeats the reason in each dump, and shows the failing thread after the others.
      const bool new_failure = summary.sign != FailureSign::Unknown && summary.thread != thread;
      return new_failure || threads_.contains(thread) || (thread < 0 && summary.sign != FailureSign::Unknown);
    }
    if (stack.role != StackRole::Failing) return false;
    return summary.sign != FailureSign::Unknown || !repeats_first(stack, reports_.back());
  }

  // On loading a core, debuggers print the innermost frame before anyone asks for the stack.
  static bool repeats_first(const PastedStack& stack, const CrashReport& report) {
    const std::vector<PastedFrame>& first = report.stacks[0].frames;
    return first.size() == 1 && first[0].function == stack.frames[0].function;
  }

  static void place(PastedStack stack, CrashReport& report) {
    if (stack.role != StackRole::Failing || report.stacks.empty()) {
      report.stacks.push_back(std::move(stack));
    } else if (report.stacks[0].role == StackRole::Failing) {
      if (stack.frames.size() > report.stacks[0].frames.size()) report.stacks[0] = std::move(stack);
    } else {
      report.stacks.insert(report.stacks.begin(), std::move(stack));
    }
  }

  // A dump need not say which thread failed, or how; then the frames do.
  static void conclude(CrashReport& report) {
    std::vector<PastedStack>& stacks = report.stacks;
    if (stacks[0].role == StackRole::Thread) {
      const auto failed = std::ranges::find_if(
          stacks, [](const PastedStack& stack) { return sign_of(stack) > FailureSign::Hang; });
      if (failed != stacks.end()) {
        failed->role = StackRole::Failing;
        std::rotate(stacks.begin(), failed, failed + 1);
      } else if (stacks.size() > 1) {
        report.sign = std::max(report.sign, FailureSign::Hang);
      }
    }
    const FailureSign shown = sign_of(stacks[0]);
    if (report.sign <= FailureSign::Abort) report.sign = std::max(report.sign, shown);
  }

  std::vector<CrashReport> reports_;
  std::vector<CrashReport> messages_;
  std::vector<std::pair<size_t, FailureSign>> below_;
  std::set<int> threads_;  // Of the last report.
  int failed_thread_ = -1;
};

class StackScanner {
 public:
  void read(StringRef line, size_t number) {
    static constexpr std::array kFormats{&kAndroidFormat,      &kLldbFormat,  &kGdbFormat,
                                         &kValgrindFormat,     &kGlogFormat,  &kStacktraceFormat,
                                         &kVisualStudioFormat, &kMacosFormat, &kBacktraceSymbolsFormat};
    if (line.empty()) return;
    for (const StackFormat* format : kFormats) {
      const std::optional<FrameMark> mark = format->find(line);
      if (!mark) continue;
      // Part of a wrapped frame, or a local of `bt full`, can look like another tool's frame.
      if (!frames_.empty() && format != format_ && mark->number != 0 && gap_ < 2 && frames_.size() > 1) break;
      add_frame(*format, *mark, line, number);
      return;
    }
    add_text(line, number);
  }

  std::vector<CrashReport> finish() {
    end_stack();
    return reports_.finish();
  }

  const std::vector<CrashReport>& messages() const { return reports_.messages(); }

 private:
  bool continues_stack(const StackFormat& format, const FrameMark& mark) const {
    constexpr size_t kUnnumberedGap = 12;
    if (&format != format_) return false;
    if (mark.number == kUnnumbered) return gap_ <= kUnnumberedGap;
    return mark.number > number_;
  }

  void add_frame(const StackFormat& format, const FrameMark& mark, StringRef line, size_t number) {
    if (!continues_stack(format, mark)) end_stack();
    if (frames_.empty()) {
      above_ = std::move(recent_);
      first_line_ = number;
    }
    recent_.clear();
    format_ = &format;
    number_ = mark.number;
    gap_ = 0;
    prefix_ = line.take_front(mark.begin);
    frames_.push_back({{line.drop_front(mark.body).str(), line.size()}});
  }

  void add_text(StringRef line, size_t number) {
    constexpr size_t kLinesBelow = 3;
    if (std::optional<PastedFrame> frame = frame_in_message(line))
      reports_.add_message(std::move(*frame), line, number);
    if (!frames_.empty()) {
      const StringRef text = drop_log_prefix(line, prefix_);
      if (text.trim().empty()) return;
      // Locals and arguments can say anything.
      const bool values = text.contains('=') && !text.contains("==") && !text.contains("stop reason");
      if (++gap_ > kNumberedGap || (!values && read_headline(text).says_anything())) {
        const bool near = gap_ <= kLinesBelow;
        end_stack();
        if (near) reports_.add_below(text);
      } else if (gap_ < kMostWrappedLines) {
        frames_.back().push_back({text.str(), line.size()});
      }
      if (values && !frames_.empty()) return;
    }
    if (recent_.size() == kHeadlineReach) recent_.pop_front();
    recent_.emplace_back(line);
  }

  void end_stack() {
    PastedStack stack;
    for (const std::string& body : unwrap_frames(frames_)) {
      if (std::optional<PastedFrame> frame = format_->read(body)) stack.frames.push_back(std::move(*frame));
    }
    if (!stack.frames.empty()) {
      reports_.add(std::move(stack), above_, first_line_);
    } else {  // It was prose, so the lines above it still wait for their stack.
      const size_t room = std::min(above_.size(), kHeadlineReach - recent_.size());
      recent_.insert(recent_.begin(), above_.end() - static_cast<std::ptrdiff_t>(room), above_.end());
    }
    above_.clear();
    frames_.clear();
    format_ = nullptr;
  }

  ReportBuilder reports_;
  std::deque<std::string> recent_;  // The lines since the last frame.

  // The stack being read.
  std::deque<std::string> above_;
  std::vector<FrameLines> frames_;
  const StackFormat* format_ = nullptr;
  std::string prefix_;
  size_t first_line_ = 0;
  size_t gap_ = 0;
  int number_ = kUnnumbered;
};

bool says_where(const CrashReport& report) {
  const auto has_place = [](const PastedFrame& frame) {
    return !frame.file.empty() || frame.function.is_users_member();
  };
  return std::ranges::any_of(
      report.stacks, [&](const PastedStack& stack) { return std::ranges::any_of(stack.frames, has_place); });
}

std::vector<CrashReport> read_lists(std::string_view text) {
  ListReader reader;
  for_each_clean_line(text, [&](StringRef line, size_t number) { reader.read(line, number); });
  std::vector<CrashReport> reports = reader.finish();
  const StatedFailure stated = reports.empty() ? StatedFailure() : read_stated_failure(text);
  for (CrashReport& report : reports) {
    PastedStack& stack = report.stacks[0];
    stack.waits = sign_of(stack) == FailureSign::Hang;
    report.sign = stated.sign > FailureSign::Abort ? stated.sign : std::max(stated.sign, sign_of(stack));
    report.exception = stated.exception;
  }
  // A sentence may name one frame of the list that follows it.
  std::ranges::sort(reports, {}, [](const CrashReport& one) {
    return std::pair(one.stacks[0].frames.size() == 1, one.line);
  });
  return reports;
}

}  // namespace

std::vector<CrashReport> read_crash_reports(std::string_view text) {
  StackScanner scanner;
  IpsReader ips;
  SampleReader samples;
  for_each_clean_line(text, [&](StringRef line, size_t number) {
    scanner.read(line, number);
    ips.read(line, number);
    samples.read(line, number);
  });
  std::vector<CrashReport> reports = scanner.finish();
  const auto add = [&](std::vector<CrashReport> more) {
    std::ranges::move(more, std::back_inserter(reports));
  };
  add(ips.finish());
  add(samples.finish());
  // A list has no marks, so a part of any other stack can look like one.
  if (std::ranges::none_of(reports, says_where)) add(read_lists(text));
  add(scanner.messages());
  return reports;
}

StatedFailure read_stated_failure(std::string_view text) {
  constexpr size_t kFewestAddresses = 3;
  StatedFailure stated;
  size_t addresses = 0;
  for_each_clean_line(text, [&](StringRef line, size_t number) {
    StringRef rest = line.substr(line.find("0x"));
    addresses = consume_address(rest) ? addresses + 1 : line.empty() ? addresses : 0;
    if (addresses == kFewestAddresses && stated.line == 0) stated.line = number + 1 - kFewestAddresses;
    if (const FailureSign sign = sign_in_words(line); sign > stated.sign)
      stated = {sign, read_headline(line).exception, number};
  });
  return stated;
}

}  // namespace heddle
