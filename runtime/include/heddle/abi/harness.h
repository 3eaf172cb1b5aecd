// What a generated harness and the runtime know of each other.
//
// A harness is a table of thunks and a main that hands it over. A thunk makes one call (a constructor, a
// method, a destructor): it decodes its arguments, brackets the call itself with begin and end, and then
// reports the result as text. What calls make lives in the harness's own globals.
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
extern "C" {

// `arguments` is ScenarioCall::arguments, which only the driver and the harness interpret. Must not throw.
using HeddleThunk = void (*)(const unsigned char* arguments, size_t size);

// Runs the scenarios that the driver sends.
[[noreturn]] void __heddle_run_harness(const HeddleThunk* thunks, size_t count);

// For a callback that makes calls of its own.
HeddleThunk __heddle_thunk(size_t index);

void __heddle_call_begin();
void __heddle_call_end();
// Appends to the result of this thread's current call. The text is compared, so it never holds an address.
void __heddle_call_result(const char* text, size_t size);
// The call threw, and its result names the exception.
void __heddle_call_threw();
// The call could not be made: an argument could not be built, or the handle that it needs is missing.
void __heddle_call_skipped();

// Between these (they nest) the thread's plain accesses are neither checked nor scheduling points, and are
// left out of the trace: for the harness's own bookkeeping and its recording stand-ins.
void __heddle_quiet_begin();
void __heddle_quiet_end();
}
#pragma GCC visibility pop
