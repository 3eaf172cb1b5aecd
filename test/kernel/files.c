// Every execution starts from the real files, and none changes them.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: printf old > summary && mkdir tree && touch tree/leaf
// RUN: for name in replace append remove_tree exclusive lock mapping shared_mapping redirect root; do \
// RUN:   EXECUTIONS=100 quiet $name > summary.txt; not grep forked summary.txt || exit 1; done
// RUN: EXECUTIONS=60 finds assertion check_then_create --strategy dpor
// RUN: EXECUTIONS=60 finds memory-error unmapped
// RUN: EXECUTIONS=60 finds data-race closed_stream

// RUN: EXECUTIONS=60 finds assertion rewrite | FileCheck %s
// CHECK: open(summary)
// CHECK: read(summary, 0 bytes)
// RUN: %exits 1 %heddle replay heddle-out/assertion-*.toml --keep-files kept
// RUN: test -f kept/summary && test ! -s kept/summary
// RUN: %exits 2 %heddle replay heddle-out/assertion-*.toml --keep-files kept 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: kept is not an empty folder

// A guard page needs a fork, but not the real files.
// RUN: EXECUTIONS=5 quiet guard | grep 'forked.*mprotect'
// RUN: test "$(cat summary)" = old && test -e tree/leaf && test ! -e log && test ! -e flag

// RUN: EXECUTIONS=1 quiet append --isolate && test -e log
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../runtime/Inputs/cases.h"

_Atomic int creators;
int count, file;
char* page;
FILE* stream;

void write_file(const char* path, int flags) {
  const int file = open(path, O_WRONLY | O_CREAT | flags, 0600);
  assert(write(file, "new", 3) == 3 && close(file) == 0);
}
void rewrite(void) { write_file("summary", O_TRUNC); }
void replace(void) { write_file("next", O_EXCL); assert(rename("next", "summary") == 0); }
void append(void) { write_file("log", O_APPEND); }
void read_summary(void) { char text[4]; assert(read(open("summary", O_RDONLY), text, 4) == 3); }
void remove_tree(void) { assert(rmdir("tree") != 0 && unlink("tree/leaf") == 0 && rmdir("tree") == 0); }
void check_then_create(void) { if (access("flag", F_OK) != 0) write_file("flag", 0), ++creators; }
void create_exclusively(void) { if (open("flag", O_CREAT | O_EXCL, 0600) >= 0) ++creators; }
void count_under_lock(void) { const int file = open("summary", O_RDONLY); flock(file, LOCK_EX), ++count, close(file); }

char* map(int flags, int file) { return mmap(NULL, 4096, PROT_READ | PROT_WRITE, flags, file, 0); }
void use_mapping(void) { char* own = map(MAP_PRIVATE | MAP_ANONYMOUS, -1); assert(own[0]++ == 0), munmap(own, 4096); }
void read_page(void) { count = page[0]; }
void store_in_page(void) { page[0] = 'O'; }
void write_to_file(void) { assert(pwrite(file, "D", 1, 2) == 1); }
void unmap_page(void) { munmap(page, 4096); }
void print(void) { fputs("line\n", stream); }
void close_stream(void) { fclose(stream); }

long size_of(const char* path) { struct stat status; return stat(path, &status) == 0 ? status.st_size : -1; }

int main(int argc, char** argv) {
  CASE(rewrite) both(rewrite, read_summary);
  CASE(replace) both(replace, read_summary);
  CASE(append) both(append, append), assert(size_of("log") == 6);
  CASE(remove_tree) both(remove_tree, read_summary);
  CASE(check_then_create) both(check_then_create, check_then_create), assert(creators == 1);
  CASE(exclusive) both(create_exclusively, create_exclusively), assert(creators == 1);
  CASE(lock) both(count_under_lock, count_under_lock);
  CASE(mapping) both(use_mapping, use_mapping);
  CASE(unmapped) page = map(MAP_PRIVATE | MAP_ANONYMOUS, -1), both(unmap_page, read_page);
  CASE(shared_mapping) {
    char text[4] = "";
    page = map(MAP_SHARED, file = open("summary", O_RDWR)), both(store_in_page, write_to_file);
    assert(read(file, text, 3) == 3 && strcmp(text, "OlD") == 0 && strcmp(page, "OlD") == 0);
  }
  CASE(root) {
    both(read_summary, read_summary);
    assert(rename("/", "/") == -1 && errno == EBUSY && mkdir("/", 0700) == -1 && errno == EEXIST);
    assert(link("/", "/") == -1 && errno == EEXIST && open("/", O_CREAT, 0600) == -1 && errno == EISDIR);
  }
  CASE(closed_stream) stream = fopen("log", "w"), both(print, close_stream);
  CASE(redirect) {
    const int saved = dup(1);
    stream = stdout, dup2(creat("log", 0600), 1), both(print, print), fflush(stdout), dup2(saved, 1);
    print(), fflush(stdout), assert(size_of("log") == 10);
  }
  CASE(guard) mprotect(map(MAP_PRIVATE | MAP_ANONYMOUS, -1), 4096, PROT_NONE), both(append, append), assert(size_of("log") == 6);
}
