// --memory bounds the driver and all workers together, and a program needs little more than it would alone.
// RUN: %scratch && %heddle_cc -O1 %s -o fill
// RUN: peak() { python3 %S/Inputs/peak_memory.py "$1" "$2" %heddle run ./fill --executions 8 "${@:3}" 2>&1; }

// 60 MB, by copies and by a loop.
// RUN: for how in copy loop; do peak 0 120 --jobs 1 -- $how || exit 1; done
// Four workers would need more than the limit, so they take turns.
// RUN: peak 0 180 --jobs 4 --memory 180 -- copy
// The heap has half of the limit.
// RUN: peak 1 64 --jobs 4 --memory 64 -- copy | FileCheck %s --check-prefix=REFUSED
// REFUSED: --memory raises the limit
// Accesses that all differ need eight times their size of shadow memory.
// RUN: peak 2 200 --jobs 2 --memory 200 -- scatter | FileCheck %s --check-prefix=SHADOW
// SHADOW: the execution needs more than 150 MB; raise --memory
// What is filled before the first thread starts counts too, and what is written to globals.
// RUN: for how in early global; do peak 2 64 --jobs 2 --memory 64 -- $how | grep 'raise --memory' || exit 1; done
// RUN: for how in early global; do peak 0 400 --jobs 2 --memory 400 -- $how || exit 1; done
// Freed blocks do not add up.
// RUN: peak 0 100 --jobs 1 --memory 100 -- aligned
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { kBlocks = 60, kWords = 1 << 17 };

static void* fill(void* how) {
  const char kind = *(char*)how;
  for (int block = 0; block < kBlocks; ++block) {
    volatile long* words = malloc(kWords * sizeof *words);
    assert(words != NULL);
    if (kind == 'c') memset((long*)words, 1, kWords * sizeof *words);
    for (int at = 0; at < kWords && kind != 'c'; at += kind == 'l' ? 1 : 128) words[at] = at;
  }
  return NULL;
}

char global[80 << 20];

static void* work(void* how) {
  const char kind = *(char*)how;
  if (kind == 'g') memset(global, 1, sizeof global);
  for (int block = 0; block < 200 && kind == 'a'; ++block) {
    char* volatile bytes = aligned_alloc(64, 1 << 20);
    free(bytes);
  }
  return strchr("cls", kind) != NULL ? fill(how) : NULL;
}

int main(int argc, char** argv) {
  if (argv[argc - 1][0] == 'e') fill("copy");
  pthread_t thread;
  pthread_create(&thread, NULL, work, argv[argc - 1]);
  pthread_join(thread, NULL);
}
