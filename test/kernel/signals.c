// A signal is handled where the schedule chooses, whatever its thread waits for.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in await read_descriptor suspend restart interrupt_sleep in_lock in_join in_barrier inherit \
// RUN:     blocked_pipe queue alarm interval timer watchdog futex_bits requeue cancel_read idle_clock \
// RUN:     late_handler; do \
// RUN:   EXECUTIONS=100 quiet $name > summary.txt; not grep forked summary.txt || exit 1; done
// RUN: EXECUTIONS=5 quiet blocked_pipe --isolate
// RUN: EXECUTIONS=200 finds deadlock handler_locks
// RUN: EXECUTIONS=100 finds deadlock check_then_pause
// RUN: EXECUTIONS=100 finds assertion no_restart
// RUN: EXECUTIONS=100 finds misuse changed_errno
// RUN: EXECUTIONS=20 finds deadlock wrong_futex_bits
// RUN: EXECUTIONS=20 finds crash broken_pipe | FileCheck %s
// CHECK: killed by SIGPIPE
#define _GNU_SOURCE
#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "../runtime/Inputs/cases.h"

sigset_t user, none;
_Atomic int handled, word, other_word;
int ends[2], data;
pthread_t target;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t barrier;
sem_t answer;

void note(int signal) { ++handled; sem_post(&answer); }
void take_lock(void) { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }
void handle(int signal, void (*handler)(int), int flags) { sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL); }
void block(void) { pthread_sigmask(SIG_BLOCK, &user, NULL); }
void signal_process(void) { data = 1; kill(getpid(), SIGUSR1); }
void signal_target(void) { pthread_kill(target, SIGUSR1); }
void signal_and_wait(void) { signal_target(); sem_wait(&answer); }

void await(void) { int signal; assert(sigwait(&user, &signal) == 0 && signal == SIGUSR1 && data == 1); }
void read_descriptor(void) {
  struct signalfd_siginfo info;
  assert(read(signalfd(-1, &user, 0), &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR1 && data == 1);
}
void suspend(void) { while (!handled) sigsuspend(&none); }
void check_then_pause(void) { while (!handled) pause(); }
void receive(void) { char letter; assert(read(ends[0], &letter, 1) == 1); }
void send_letter(void) { assert(write(ends[1], "a", 1) == 1); }
void sleep_long(void) { struct timespec left; if (nanosleep(&(struct timespec){100}, &left) != 0) assert(errno == EINTR && handled); }
void pass_barrier(void) { pthread_barrier_wait(&barrier); }
void check_mask(void) { sigset_t mask; pthread_sigmask(SIG_BLOCK, NULL, &mask); assert(sigismember(&mask, SIGUSR1)); }
void write_in_vain(void) { assert(write(ends[1], "a", 1) == -1 && errno == EPIPE); }
void nothing(void) {}

long futex(_Atomic int* word, int operation, int value, long second, _Atomic int* other, int last) {
  return syscall(SYS_futex, word, operation, value, second, other, last);
}
void wait_for_bit(void) { while (!word) futex(&word, FUTEX_WAIT_BITSET, 0, 0, NULL, 1); }
void wake_bits(void) { word = 1; futex(&word, FUTEX_WAKE_BITSET, 1, 0, NULL, data); }
void requeue(void) {
  word = 1;
  const long moved = futex(&word, FUTEX_CMP_REQUEUE, 0, 1, &other_word, 1);
  assert(futex(&word, FUTEX_WAKE, 1, 0, NULL, 0) == 0 && futex(&other_word, FUTEX_WAKE, 1, 0, NULL, 0) <= moved);
}

void beside(void (*routine)(void), void (*own)(void)) { target = start(routine), own(), pthread_join(target, NULL); }
void signal_then_send(void) { signal_and_wait(), send_letter(); }
void signal_then_unlock(void) { signal_and_wait(), pthread_mutex_unlock(&mutex); }
void signal_then_pass(void) { signal_and_wait(), pass_barrier(); }
void cancel_target(void) { pthread_cancel(target); }

void read_data(int signal) { assert(data == 1), ++handled; }
void spoil_errno(int signal) { errno = EAGAIN; }

int main(int argc, char** argv) {
  sigaddset(&user, SIGUSR1), sem_init(&answer, 0, 0), handle(SIGUSR1, note, SA_RESTART), handle(SIGALRM, note, 0);
  assert(pipe(ends) == 0);
  CASE(await) block(), both(await, signal_process);
  CASE(read_descriptor) block(), both(read_descriptor, signal_process);
  CASE(suspend) block(), beside(suspend, signal_target);
  CASE(check_then_pause) beside(check_then_pause, signal_target);
  CASE(restart) beside(receive, signal_then_send);
  CASE(no_restart) handle(SIGUSR1, note, 0), beside(receive, signal_then_send);
  CASE(interrupt_sleep) beside(sleep_long, signal_target);
  CASE(in_lock) pthread_mutex_lock(&mutex), beside(take_lock, signal_then_unlock);
  CASE(in_join) target = pthread_self(), both(signal_and_wait, nothing);
  CASE(in_barrier) pthread_barrier_init(&barrier, NULL, 2), beside(pass_barrier, signal_then_pass);
  CASE(handler_locks) handle(SIGUSR1, (void (*)(int))take_lock, 0), beside(take_lock, signal_target);
  CASE(changed_errno) handle(SIGUSR1, spoil_errno, 0), beside(take_lock, signal_target);
  CASE(late_handler) {
    const pthread_t sleeper = start(sleep_long);
    data = 1, handle(SIGALRM, read_data, 0), sigaddset(&user, SIGALRM), block(), alarm(1);
    pthread_join(sleeper, NULL);
  }
  CASE(inherit) block(), both(check_mask, check_mask);
  CASE(broken_pipe) close(ends[0]), both(write_in_vain, nothing);
  CASE(blocked_pipe) sigaddset(&user, SIGPIPE), block(), close(ends[0]), both(write_in_vain, nothing);
  CASE(queue) {
    siginfo_t info;
    sigaddset(&user, SIGRTMIN), block(), both(nothing, nothing);
    for (int value = 0; value < 2; ++value) sigqueue(getpid(), SIGRTMIN, (union sigval){value});
    for (int value = 0; value < 2; ++value) assert(sigwaitinfo(&user, &info) == SIGRTMIN && info.si_int == value);
  }
  CASE(alarm) both(nothing, nothing), alarm(5), assert(read(ends[0], &data, 1) == -1 && errno == EINTR);
  CASE(interval) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL), both(take_lock, take_lock);
    while (handled < 3) {}
  }
  CASE(timer) {
    timer_t timer;
    data = 1, block(), timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {60}}, NULL), both(await, nothing);
  }
  CASE(watchdog) signal(SIGALRM, SIG_DFL), alarm(1), both(sleep_long, nothing);
  CASE(futex_bits) data = 3, both(wait_for_bit, wake_bits);
  CASE(wrong_futex_bits) data = 2, both(wait_for_bit, wake_bits);
  CASE(requeue) both(wait_for_bit, requeue);
  CASE(cancel_read) beside(receive, cancel_target);
  CASE(idle_clock) both(sleep_long, sleep_long), assert(clock() < CLOCKS_PER_SEC / 100);
}
