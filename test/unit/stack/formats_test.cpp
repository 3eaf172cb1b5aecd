// Every format tells of one failure: Price::cents at cart.h:12, below Cart::sum at 34 and Cart::total at 40.
#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <map>
#include <sstream>

#include "jobs/reproduce/stack/crash_report.h"
#include "support/random.h"

namespace heddle {
namespace {

struct Sample {
  const char* name;
  FailureSign sign;
  bool has_lines = true;
  bool names_other_access = false;
  bool may_wrap = true;  // Its frames have marks, by which their lines can be joined.
};

const Sample kSamples[] = {
    {"gdb", FailureSign::Crash},
    {"gdb_full", FailureSign::Crash},
    {"gdb_all_threads", FailureSign::Crash},
    {"lldb", FailureSign::Crash},
    {"asan", FailureSign::MemoryError, true, true},
    {"tsan", FailureSign::Race, true, true},
    {"ubsan", FailureSign::UndefinedBehavior},
    {"valgrind", FailureSign::MemoryError, true, true},
    {"glog", FailureSign::Crash, false},
    {"abseil", FailureSign::Crash, false},
    {"folly", FailureSign::Crash},
    {"boost", FailureSign::Crash},
    {"std_stacktrace", FailureSign::Crash},
    {"std_stacktrace_windows", FailureSign::Crash},
    {"backtrace_symbols", FailureSign::Crash, false},
    {"macos", FailureSign::Crash},
    {"visual_studio", FailureSign::Crash},
    {"windbg", FailureSign::Crash},
    {"android", FailureSign::Crash, false},
    {"macos_ips", FailureSign::Crash},
    {"spindump", FailureSign::Hang, true, false, false},
    {"sample", FailureSign::Hang, true, false, false},
    {"vs_code", FailureSign::Crash, true, false, false},
    {"typed", FailureSign::Crash, true, false, false},
};

std::string text_of(const Sample& sample) {
  std::stringstream text;
  text << std::ifstream(std::string(HEDDLE_STACK_INPUTS) + "/" + sample.name + ".txt").rdbuf();
  return text.str();
}

std::string each_line(const std::string& text, const std::function<std::string(std::string)>& change) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += change(line) + "\n";
  return result;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string wrapped(const std::string& text, size_t width, bool at_blanks) {
  return each_line(text, [&](std::string line) {
    std::string result;
    while (line.size() > width) {
      const size_t blank = at_blanks ? line.rfind(' ', width) : std::string::npos;
      const bool found = blank != std::string::npos && blank > 0;
      result += line.substr(0, found ? blank : width) + "\n";
      line.erase(0, found ? blank + 1 : width);
    }
    return result + line;
  });
}

// As a page shows text that was not fenced: emphasis marks, backquotes and what looks like a tag are gone.
std::string rendered(std::string line) {
  for (size_t open = line.find('<'); open != std::string::npos; open = line.find('<', open)) {
    const size_t close = line.find('>', open);
    if (close == std::string::npos) break;
    line.erase(open, close + 1 - open);
  }
  std::erase_if(line, [](char c) { return c == '*' || c == '`'; });
  return line.erase(0, line.find_first_not_of(" \t"));
}

std::string logged(const std::string& text) {
  int tick = 95;
  return each_line(text, [&](auto line) {
    return "2024-03-01T10:00:07." + std::to_string(tick++) + "Z app[41]: " + line;
  });
}

using Damage = std::function<std::string(const std::string&)>;

const std::map<std::string, Damage>& damages() {
  static const std::map<std::string, Damage> all{
      {"clean", [](auto& text) { return text; }},
      {"crlf", [](auto& text) { return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); }},
      {"double spacing", [](auto& text) { return replaced(text, "\n", "\n\n"); }},
      {"log prefix", logged},
      {"quote", [](auto& text) { return each_line(text, [](auto line) { return "> > " + line; }); }},
      {"rendered", [](auto& text) { return each_line(text, rendered); }},
      {"entities",
       [](auto& text) { return replaced(replaced(replaced(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;"); }},
      {"escapes",
       [](auto& text) { return replaced(replaced(replaced(text, "_", "\\_"), "*", "\\*"), "<", "\\<"); }},
      {"colour",
       [](auto& text) {
         return replaced(replaced(text, "shop::", "\x1b[33mshop\x1b[m::"), "cart.h",
                         "\x1b[1;32mcart.h\x1b[0m");
       }},
      {"unbreakable blanks", [](auto& text) { return replaced(text, " ", "\xC2\xA0"); }},
      {"json",
       [](auto& text) {
         return R"({"log":")" + replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") +
                "\"}";
       }},
      {"terminal of 80", [](auto& text) { return wrapped(text, 80, false); }},
      {"mail of 72", [](auto& text) { return wrapped(text, 72, true); }},
      {"quoted mail",
       [](auto& text) { return each_line(wrapped(text, 76, true), [](auto line) { return "> " + line; }); }},
      {"links",
       [](auto& text) {
         return replaced(replaced(text, "#1 ", "https://example.org/shop/app/issues/1 "), "#2 ",
                         "[#2](https://example.org/shop/app/pull/2) ");
       }},
      {"prose",
       [](auto& text) {
         return "Like #12 (maybe), about once a week!\n```text\n" + text + "```\nSee also #7 and thanks.\n";
       }},
  };
  return all;
}

// "cents:12 sum:34 total:40", from the frames that are in namespace shop.
std::string shop_frames(const PastedStack& stack) {
  std::string text;
  for (const PastedFrame& frame : stack.frames) {
    const std::vector<std::string>& parts = frame.function.parts;
    if (parts.size() != 3 || !parts[0].ends_with("shop")) continue;
    const bool file_fits = frame.file.empty() || frame.file.ends_with("cart.h");
    text += parts[1] + "." + parts[2] + ":" + std::to_string(frame.line) + (file_fits ? " " : "? ");
  }
  return text;
}

void expect_the_failure(const std::string& text, const Sample& sample) {
  const std::vector<CrashReport> reports = read_crash_reports(text);
  ASSERT_FALSE(reports.empty());
  const CrashReport& report = reports[0];
  EXPECT_EQ(describe(report.sign), describe(sample.sign));
  EXPECT_EQ(report.stacks[0].role, sample.sign == FailureSign::Hang ? StackRole::Thread : StackRole::Failing);
  EXPECT_EQ(shop_frames(report.stacks[0]), sample.has_lines ? "Price.cents:12 Cart.sum:34 Cart.total:40 "
                                                            : "Price.cents:0 Cart.sum:0 Cart.total:0 ");
  if (!sample.names_other_access) return;
  ASSERT_GE(report.stacks.size(), 2U);
  EXPECT_EQ(report.stacks[1].role, StackRole::OtherAccess);
  EXPECT_EQ(shop_frames(report.stacks[1]), "Cart.clear:52 ");
}

TEST(StackFormats, EveryFormatIsReadCleanAndAsPasted) {
  for (const Sample& sample : kSamples) {
    for (const auto& [name, damage] : damages()) {
      if (!sample.may_wrap && (name.starts_with("terminal") || name.find("mail") != std::string::npos))
        continue;
      SCOPED_TRACE(std::string(sample.name) + ", " + name);
      expect_the_failure(damage(text_of(sample)), sample);
    }
  }
}

TEST(StackFormats, AStackIsFoundAnywhereInALog) {
  Random random(1);
  const std::vector<std::string> noise{"GET /cart?id=7 200 12ms\n", "retry #3 failed: busy\n", "\n",
                                       "mail to a@example.org sent!\n",
                                       "I0301 10:00:07.1 43 pool.cc:12] idle\n"};
  for (const Sample& sample : kSamples) {
    SCOPED_TRACE(sample.name);
    std::string log;
    for (uint64_t left = random.below(300); left > 0; --left) log += random.pick(noise);
    log += text_of(sample);
    for (uint64_t left = random.below(300); left > 0; --left) log += random.pick(noise);
    expect_the_failure(log, sample);
  }
}

TEST(StackFormats, ScrambledTextGivesOnlyWellFormedReports) {
  Random random(2);
  for (int round = 0; round < 600; ++round) {
    std::string text = text_of(random.pick(kSamples));
    const std::string other = text_of(random.pick(kSamples));
    for (uint64_t edits = 1 + random.below(12); edits > 0; --edits) {
      const size_t at = random.below(text.size() + 1);
      text.replace(at, random.below(20), other.substr(random.below(other.size()), random.below(40)));
      if (random.chance(0.2)) text.insert(at, 1, static_cast<char>(random.next()));
    }
    for (const CrashReport& report : read_crash_reports(text)) {
      ASSERT_FALSE(report.stacks.empty()) << text;
      for (const PastedStack& stack : report.stacks) ASSERT_FALSE(stack.frames.empty()) << text;
    }
  }
}

}  // namespace
}  // namespace heddle
