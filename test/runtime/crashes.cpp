// Each way of failing has its kind and its place, and costs one execution.
// RUN: %heddle_cxx -O1 %s -o %t && %verdicts
// RUN: finds crash null | FileCheck %s --check-prefix=NULL
// RUN: finds crash divide | FileCheck %s --check-prefix=DIVIDE
// RUN: EXECUTIONS=10 finds crash recurse | FileCheck %s --check-prefix=RECURSE
// RUN: finds crash library | FileCheck %s --check-prefix=LIBRARY
// RUN: finds exception escape | FileCheck %s --check-prefix=ESCAPE
// RUN: finds assertion abort
// RUN: finds exit status | FileCheck %s --check-prefix=STATUS
// RUN: quiet caught
#include <atomic>
#include <cstdio>
#include <stdexcept>

#include "Inputs/cases.h"

std::atomic<int> ready;
int* volatile nowhere;
volatile int sink;

void prepare() { ready = 1; }

void null_read() {
  // NULL: null pointer read
  // NULL: null_read{{.*}}crashes.cpp:[[@LINE+1]]
  if (!ready) sink = *nowhere;
}

void divide() {
  // DIVIDE: division by zero
  // DIVIDE: crashes.cpp:[[@LINE+1]]
  sink = (sink + 7) / ready;
}

// RECURSE: stack overflow
[[gnu::noinline]] int recurse(int depth) { return sink ? 0 : recurse(depth + 1) + sink; }

void crash_in_library() {
  // sanitizer_common names the frame that the site table does not know.
  // LIBRARY: null pointer read
  // LIBRARY: failed:
  // LIBRARY: {{fwrite|fputs|libc.so}}
  // LIBRARY-NEXT: crash_in_library{{.*}}crashes.cpp:[[@LINE+1]]
  if (!ready) std::fputs("text", reinterpret_cast<FILE*>(nowhere));
}

void require_ready() {
  // ESCAPE: std::runtime_error: not ready
  // ESCAPE: require_ready{{.*}}crashes.cpp:[[@LINE+1]]
  if (!ready) throw std::runtime_error("not ready");
}

template <bool kRethrows>
void try_it() {
  try {
    require_ready();
  } catch (...) {
    if (kRethrows) throw;
  }
}

int main(int argc, char** argv) {
  CASE(null) both(prepare, null_read);
  CASE(divide) both(prepare, divide);
  CASE(recurse) both(prepare, [] { sink = recurse(0); });
  CASE(library) both(prepare, crash_in_library);
  CASE(escape) both(prepare, try_it<true>);
  CASE(caught) both(prepare, try_it<false>);
  CASE(abort) both(prepare, [] { ready ? void() : abort(); });
  // STATUS: exit status 7
  // STATUS: printed only when it fails
  CASE(status) both(prepare, [] { ready ? void() : (std::puts("printed only when it fails"), exit(7)); });
}
