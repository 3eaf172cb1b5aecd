// Readers for what is no list of marked frames. Each takes the clean lines of the text, one at a time.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {

// The JSON of a macOS .ips file, whole or in part.
class IpsReader {
 public:
  void read(llvm::StringRef line, size_t number);
  std::vector<CrashReport> finish();

 private:
  std::string text_;  // From the first key that matters.
  std::string prefix_;
  size_t line_ = 0;
};

// The call trees of macOS's spindump and sample. Of each thread it takes the path with the most samples.
class SampleReader {
 public:
  void read(llvm::StringRef line, size_t number);
  std::vector<CrashReport> finish();

 private:
  CrashReport report_{FailureSign::Hang, "", 0, {}};
  bool in_thread_ = false;
  bool has_branched_ = false;
  bool is_indented_ = false;
  size_t column_ = 0;  // Of the last frame.
  int samples_ = 0;
};

// Names and places without any tool's marks: the lists of VS Code, CLion and Qt Creator, and what people
// type.
class ListReader {
 public:
  void read(llvm::StringRef line, size_t number);
  std::vector<CrashReport> finish() { return std::move(reports_); }

 private:
  std::vector<CrashReport> reports_;
  bool in_list_ = false;
  size_t gap_ = 0;
};

}  // namespace heddle
