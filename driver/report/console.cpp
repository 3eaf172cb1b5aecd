#include "report/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "report/lanes.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kBold = "\033[1m";
constexpr const char* kRed = "\033[1;31m";
constexpr const char* kDim = "\033[2m";
constexpr const char* kPlain = "\033[0m";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

const char* colour_of(const std::string& line, bool is_first, Console::Style style) {
  if (style == Console::Style::Summary && is_first) return kBold;
  if (style != Console::Style::Finding) return nullptr;
  if (is_first || line.find(kFailureMark) != std::string::npos) return kRed;
  if (line.starts_with("  replay  ") || line.find(concat(' ', kKeyMark)) != std::string::npos ||
      line.starts_with(kKeyMark))
    return kBold;
  return trim(line).starts_with("⋮") ? kDim : nullptr;
}

}  // namespace

Console::Console(const Budget& budget)
    : budget_(budget), colour_(is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty()) {
  if (!is_terminal(STDERR_FILENO)) return;
  ticker_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!stop_requested_.wait_for(lock, std::chrono::milliseconds(200), [this] { return stopping_; }))
      show_progress();
    erase_progress();
  });
}

void Console::print(const Lines& lines, Style style) {
  const std::lock_guard lock(mutex_);
  erase_progress();
  for (const std::string& line : lines) {
    const char* colour = colour_ ? colour_of(line, &line == lines.data(), style) : nullptr;
    std::puts(colour == nullptr ? line.c_str() : concat(colour, line, kPlain).c_str());
  }
  if (style == Style::Finding) std::puts("");
  std::fflush(stdout);
}

void Console::print_warning(const std::string& text) {
  const std::lock_guard lock(mutex_);
  erase_progress();
  std::fprintf(stderr, "heddle: warning: %s\n", printable(text).c_str());
}

void Console::set_activity(const std::string& text) {
  const std::lock_guard lock(mutex_);
  activity_ = text;
}

void Console::set_findings(size_t count) {
  const std::lock_guard lock(mutex_);
  findings_ = count;
}

void Console::stop_progress() {
  if (!ticker_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  ticker_.join();
}

void Console::show_progress() {
  const Stats stats = budget_.stats();
  std::string line = concat(activity_.empty() ? "searching" : activity_, "  ",
                            fixed(stats.build_seconds + stats.search_seconds, 1), " s");
  if (stats.executions > 0) {
    line += concat("  ", fixed(100 * budget_.fraction_spent(), 0), "%  ",
                   stats.tests > 1 ? counted(stats.tests, "test") + ", " : "",
                   counted(stats.executions, "execution"), ", ", counted(findings_, "finding"));
  }
  winsize size{};
  const size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : kPageWidth;
  std::fprintf(stderr, "\r%s\033[K", fit(line, columns - 1).c_str());
  progress_shown_ = true;
}

void Console::erase_progress() {
  if (progress_shown_) std::fputs("\r\033[K", stderr);
  progress_shown_ = false;
}

}  // namespace heddle
