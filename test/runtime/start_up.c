// What happens before main: reading a file costs no fork, and a library's constructor may start a thread.
// RUN: %heddle_cc -O1 -DLIBRARY -shared -fPIC %s -o %t.so && %heddle_cc -O1 %s %t.so -o %t && %verdicts
// RUN: printf abc > settings
// RUN: quiet none | FileCheck %s --check-prefix=FAST --implicit-check-not=fork
// FAST: nothing found
// RUN: EXECUTIONS=10 quiet read_on --strategy random | FileCheck %s --check-prefix=FAST --implicit-check-not=fork
// RUN: EXECUTIONS=10 quiet read_on --strategy random --isolate
// RUN: export EARLY_THREAD=1 EXECUTIONS=10 && quiet none && finds data-race unjoined
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "Inputs/cases.h"

#ifdef LIBRARY
int settings, prepared;
pthread_t preparer;

void prepare(void) { prepared = 1; }

__attribute__((constructor)) void load(void) {
  char letter;
  tzset();
  settings = open("settings", O_RDONLY);
  assert(read(settings, &letter, 1) == 1 && letter == 'a');
  if (getenv("EARLY_THREAD")) preparer = start(prepare);
}
#else
extern int settings, prepared;
extern pthread_t preparer;

void tell_time(void) {
  struct tm parts;
  assert(localtime_r(&(time_t){time(NULL)}, &parts)->tm_year >= 123);
}

int main(int argc, char** argv) {
  char letter;
  CASE(unjoined) prepared = 2;
  if (preparer) pthread_join(preparer, NULL);
  both(tell_time, tell_time);
  CASE(read_on) assert(read(settings, &letter, 1) == 1 && letter == 'b');
}
#endif
