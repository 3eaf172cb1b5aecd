// OpenMP, with libomp as it is shipped. Each faulty case leaves out one construct of `ordered`.
// RUN: %heddle_cc -O1 -fopenmp %s -o %t && %verdicts
// RUN: export EXECUTIONS=60
// RUN: for name in no_barrier no_critical no_lock no_taskwait no_dependence; do finds data-race $name; done
// RUN: quiet ordered && quiet wide_team && %t ordered
#include <omp.h>

#include "Inputs/cases.h"

#define UNLESS(name) if (strcmp(argv[argc - 1], #name) != 0)

int main(int argc, char** argv) {
  int values[6], sum = 0, entries = 0, locked = 0, made = 0, used = 0, grouped = 0, team = 2;
  CASE(wide_team) team = 6;  // Its reductions are made inside a barrier.
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(team)
  {
#pragma omp for nowait
    for (int at = 0; at < 6; ++at) values[at] = at;
    UNLESS(no_barrier) {
#pragma omp barrier
    }
#pragma omp for reduction(+ : sum)
    for (int at = 0; at < 6; ++at) sum += values[5 - at];

    CASE(no_critical) ++entries;
#pragma omp critical
    ++entries;
    CASE(no_lock) ++locked;
    omp_set_lock(&lock);
    ++locked;
    omp_unset_lock(&lock);
  }
#pragma omp parallel num_threads(team)
#pragma omp single
  {
    for (int round = 0; round < 3; ++round) {
#pragma omp task depend(out : made) firstprivate(round)
      made = round;
#pragma omp task depend(in : made) depend(inout : used)
      used += made;
    }
    CASE(no_dependence) {
#pragma omp task
      ++made;
    }
    UNLESS(no_taskwait) {
#pragma omp taskwait
    }
    ++used;
#pragma omp taskgroup
#pragma omp task
#pragma omp task
    ++grouped;
    ++grouped;
  }
  CASE(ordered) assert(sum == 15 && entries == 2 && locked == 2 && used == 4 && grouped == 2);
}
