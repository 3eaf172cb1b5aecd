// ThreadSanitizer's suppressions, from a file, from TSAN_OPTIONS and from the program.
// RUN: %scratch && %heddle_cc -O1 -shared -fPIC -DLIBRARY %s -o libtally.so
// RUN: %heddle_cc -O1 %s ./libtally.so -o program
// RUN: search() { heddle run ./program --jobs 1 --executions 200 "$@"; }
// RUN: with() { printf '# Known.\n\n  %%s\n' "$1" > rules; search --tsan-suppressions rules -- "$2"; }
//
// RUN: with race:count_up race | FileCheck %s
// CHECK: Suppressed: 1 finding
// RUN: for rule in 'race:^work$' 'race:tsan_supp*.c' race:tally race:libtally.so race_top:count_up; do \
// RUN:   with "$rule" race || exit 1; done
// RUN: for rule in 'race:^ount_up' 'race_top:^work$' deadlock:count_up called_from_lib:libtally.so signal:count_up; do \
// RUN:   with "$rule" race && exit 1; [ $? = 1 ] || exit 1; done
// RUN: with called_from_lib:libtally.so copy && with deadlock:lock_twice deadlock && with mutex:work misuse
// RUN: ! with race:lock_twice deadlock || exit 1
//
// RUN: echo race:count_up > rules && export TSAN_OPTIONS="verbosity=0:suppressions=rules halt_on_error=1"
// RUN: search -- race
// RUN: %exits 1 heddle run ./program --executions 200 --no-default-suppressions -- race
// RUN: unset TSAN_OPTIONS && search -- built_in
// RUN: %exits 1 heddle run ./program --executions 200 --no-default-suppressions -- built_in
//
// RUN: echo 'races:work' > rules && %exits 2 heddle run ./program --tsan-suppressions rules 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: rules:1: {{.*}}races
#include "../runtime/Inputs/cases.h"

#ifdef LIBRARY
int tally;
char label[8];
void count_up(void) { ++tally; }
void copy_label(const char* text) { strcpy(label, text); }
#else
void count_up(void), copy_label(const char*);

int argc, excused;
char** argv;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

const char* __tsan_default_suppressions(void) { return "race:excused\n"; }

void lock_twice(void) { pthread_mutex_lock(&mutex), pthread_mutex_lock(&mutex); }

void work(void) {
  CASE(race) count_up();
  CASE(copy) copy_label("a");
  CASE(built_in) ++excused;
  CASE(deadlock) lock_twice();
  CASE(misuse) pthread_mutex_destroy(&mutex), pthread_mutex_lock(&mutex);
}

void nothing(void) {}

int main(int count, char** words) {
  argc = count, argv = words;
  CASE(misuse) return both(work, nothing), 0;
  both(work, work);
}
#endif
