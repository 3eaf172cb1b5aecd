// libFuzzer's entry into the stack reader. docs/reproduce.md says how to run it.
#include <cstdlib>

#include "jobs/reproduce/stack/crash_report.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  for (const heddle::CrashReport& report : heddle::read_crash_reports({data, size})) {
    if (report.stacks.empty() || report.stacks[0].frames.empty()) std::abort();
  }
  return 0;
}
