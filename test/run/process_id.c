// The process id is the same in every run, and still works as one. Names made from it keep workers apart.
// RUN: %scratch && %heddle_cc %s -o program
// RUN: %heddle run ./program --executions 200 --jobs 2 --strategy random
// RUN: %exits 1 %heddle run ./program --executions 1 -- print | grep 'id is' > first.txt
// RUN: %exits 1 %heddle run ./program --executions 1 --isolate -- print | grep 'id is' | diff - first.txt
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void* use_own_file(void* unused) {
  char name[64];
  snprintf(name, sizeof name, "lock.%d", getpid());
  assert(open(name, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0);
  snprintf(name, sizeof name, "/proc/%d/status", getpid());
  assert(access(name, R_OK) == 0);
  return unused;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, use_own_file, NULL);
  const pid_t own = getpid();
  assert(own == gettid() && kill(own, 0) == 0);
  pthread_join(thread, NULL);

  if (fork() == 0) _exit(getpid() != own && getppid() == own && kill(own, 0) == 0 ? 0 : 1);
  int status = 1;
  wait(&status);
  assert(status == 0);
  printf("the id is %d, below %d\n", own, getppid());
  return argc > 1;
}
