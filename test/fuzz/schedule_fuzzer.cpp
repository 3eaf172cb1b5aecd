// libFuzzer's entry into the schedule reader. docs/file-formats.md says how to run it.
#include <cstdlib>

#include "explore/schedule.h"
#include "heddle/abi/wire.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace heddle;
  constexpr const char* kPath = "/project/schedule.toml";
  Schedule schedule;
  try {
    schedule = parse_schedule({data, size}, kPath);
  } catch (const Error&) {
    return 0;
  }
  // `heddle minimize` writes again what it has read.
  const Schedule again = parse_schedule(format_schedule(schedule, "/project"), kPath);
  if (wire::encode(again.plan) != wire::encode(schedule.plan)) std::abort();
  return 0;
}
