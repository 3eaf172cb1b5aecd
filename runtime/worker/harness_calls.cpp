// The functions of heddle/abi/harness.h.
#include <algorithm>

#include "entry/access.h"
#include "heddle/abi/harness.h"
#include "worker/scenario_run.h"

namespace rt = heddle::rt;

void __heddle_run_harness(const HeddleThunk* thunks, size_t count) {
  rt::reach_snapshot();
  if (rt::settings.scenario == nullptr)
    rt::fatal("this is a test harness, which only the heddle command can run");
  rt::run_scenario({thunks, count});
}

HeddleThunk __heddle_thunk(size_t index) { return rt::thunk_at(index); }

void __heddle_call_begin() { rt::begin_call(); }

void __heddle_call_end() { rt::end_call(); }

void __heddle_call_result(const char* text, size_t size) {
  std::string_view& result = rt::current_call().text;
  // Room for the next power of two, so that a result in many pieces takes linear time.
  const auto room = [](size_t bytes) { return std::bit_ceil(bytes | 63); };
  char* letters = const_cast<char*>(result.data());
  if (letters == nullptr || room(result.size() + size) > room(result.size())) {
    letters = rt::scratch.allocate<char>(room(result.size() + size));
    result.copy(letters, result.size());
  }
  std::copy_n(text, size, letters + result.size());
  result = {letters, result.size() + size};
}

void __heddle_call_threw() { rt::current_call().status = heddle::CallStatus::Threw; }

void __heddle_call_skipped() { rt::current_call().status = heddle::CallStatus::Skipped; }

void __heddle_quiet_begin() { rt::begin_quiet(); }

void __heddle_quiet_end() { rt::end_quiet(); }
