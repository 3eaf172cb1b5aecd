// With the real kernel a program is forked for each execution, and a call that blocks there lets the other threads run.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in pipe large_write poll file mapping child handler stdio_lock timer; do EXECUTIONS=15 quiet $name --isolate; done
// RUN: EXECUTIONS=15 finds deadlock no_writer --isolate
// RUN: EXECUTIONS=40 finds assertion order_of_writes --isolate

// A handler that is only set, as test frameworks do, needs no fork, and each execution starts without it.
// RUN: EXECUTIONS=15 quiet unused_handler | not grep forked

// Random sources give the same bytes in every run.
// RUN: %t random > first && %t random > second && cmp first second
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "Inputs/cases.h"

int ends[2], data;
char large[200000];
volatile sig_atomic_t handled;

void send_a(void) { data = 1; assert(write(ends[1], "a", 1) == 1); }
void send_b(void) { assert(write(ends[1], "b", 1) == 1); }
void receive_a(void) { char letter; assert(read(ends[0], &letter, 1) == 1 && letter == 'a' && data == 1); }
void poll_for_a(void) { assert(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1) == 1); receive_a(); }
void send_large(void) { assert(write(ends[1], large, sizeof large) == sizeof large); close(ends[1]); }
void receive_large(void) {
  char part[30000];
  size_t total = 0;
  for (ssize_t size; (size = read(ends[0], part, sizeof part)) > 0;) total += size;
  assert(total == sizeof large);
}

void use_file(void) {
  FILE* file = tmpfile();
  assert(fputs("text", file) >= 0 && ftell(file) == 4 && fclose(file) == 0);
}

// The second thread may be given the addresses that the first has just used.
void use_mapping(void) {
  volatile int* page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(page[0]++ == 0);
  munmap((void*)page, 4096);
}

void use_child(void) {
  int status;
  pid_t child = fork();
  if (child == 0) both(use_file, use_mapping), exit(3);
  assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3);
}
void use_shell(void) { assert(WEXITSTATUS(system("exit 4")) == 4); }

void await_timer(void) {
  unsigned long expirations;
  assert(read(data, &expirations, 8) == 8 && expirations == 1);
}
void set_timer(void) {
  poll(NULL, 0, 5000);
  assert(timerfd_settime(data, 0, &(struct itimerspec){.it_value = {3600, 0}}, NULL) == 0);
}

void on_signal(int signal) { handled = 1; }
void set_handler(void) { signal(SIGUSR1, on_signal); }
void use_handler(void) { set_handler(); raise(SIGUSR1); assert(handled); }

void print_locked(void) {
  flockfile(stdout);
  sched_yield();
  printf("%d\n", ++data);
  funlockfile(stdout);
}

int main(int argc, char** argv) {
  CASE(stdio_lock) return both(print_locked, print_locked), 0;
  CASE(unused_handler) {
    both(set_handler, set_handler);
    assert(signal(SIGUSR2, on_signal) == SIG_DFL && signal(SIGUSR1, SIG_IGN) == on_signal);
    assert(signal(SIGKILL, on_signal) == SIG_ERR);
    return 0;
  }
  assert(pipe(ends) == 0);
  CASE(pipe) both(receive_a, send_a);
  CASE(poll) both(poll_for_a, send_a);
  CASE(large_write) both(send_large, receive_large);
  CASE(no_writer) both(receive_a, use_file);
  CASE(order_of_writes) both(send_a, send_b), receive_a();
  CASE(file) both(use_file, use_file);
  CASE(mapping) both(use_mapping, use_mapping);
  CASE(child) both(use_child, use_shell);
  CASE(handler) both(use_handler, use_mapping);
  CASE(timer) {
    time_t before = time(NULL);
    data = timerfd_create(CLOCK_MONOTONIC, 0);
    both(await_timer, set_timer);
    assert(time(NULL) - before >= 3605);
  }
  CASE(random) {
    long words[2];
    assert(getrandom(&words[0], 8, 0) == 8 && read(open("/dev/urandom", O_RDONLY), &words[1], 8) == 8);
    assert(words[0] != words[1]);
    printf("%ld %ld %p %p\n", words[0], words[1], (void*)words, malloc(1));
  }
}
