// libFuzzer's entry into the schedule reader. docs/file-formats.md says how to run it.
#include "explore/schedule.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    heddle::parse_schedule({data, size}, "/project/schedule.toml");
  } catch (const heddle::Error&) {
    return 0;
  }
  return 0;
}
