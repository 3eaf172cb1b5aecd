// Standard output, with colour and a line of live progress where they are wanted.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "explore/budget.h"
#include "report/layout.h"

namespace heddle {

class Console {
 public:
  enum class Style : uint8_t { Plain, Finding, Summary };

  explicit Console(const Budget& budget);
  ~Console() { stop_progress(); }

  void print(const Lines& lines, Style style = Style::Plain);
  void print_warning(const std::string& text);
  void set_activity(const std::string& text);
  void set_findings(size_t count);
  void stop_progress();

 private:
  void show_progress();
  void erase_progress();

  const Budget& budget_;
  bool colour_;
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  bool progress_shown_ = false;
  std::string activity_;
  size_t findings_ = 0;
  std::thread ticker_;
};

}  // namespace heddle
