// GLib and liburcu as they are shipped, and a library of which Heddle knows nothing.
// RUN: %clang -O1 -shared -fPIC -DLIBRARY %s -o %t.libgate.so
// RUN: %heddle_cc -O1 %s -o %t %t.libgate.so $(pkg-config --cflags --libs glib-2.0 liburcu-memb) && %verdicts
// RUN: export EXECUTIONS=300
// RUN: for name in two_mutexes late_write no_grace_period; do finds data-race $name; done
// RUN: for name in mutex condition queue pool once idle grace_period deferred; do quiet $name; done
//
// RUN: explains gate | FileCheck %s
// CHECK: libgate.so
// CHECK: may have
// RUN: for name in beside_gate two_mutexes; do explains $name | FileCheck %s --check-prefix=SURE || exit 1; done
// SURE: Nothing orders the two accesses
// RUN: quiet annotated_gate
#include <sched.h>

#ifdef LIBRARY
static _Atomic int is_open;
void open_gate(void) { is_open = 1; }
void pass_gate(void) {
  while (!is_open) sched_yield();
}
#else
#include <glib.h>
#include <sanitizer/tsan_interface.h>
#include <urcu/urcu-memb.h>

#include "Inputs/cases.h"

void open_gate(void), pass_gate(void);

int argc, data;
char** argv;
GMutex mutex, other_mutex;
GCond changed;
GAsyncQueue* queue;
GMainLoop* loop;
struct Version {
  struct rcu_head head;
  int number;
}* current;

void add_under(GMutex* lock) { g_mutex_lock(lock), ++data, g_cond_signal(&changed), g_mutex_unlock(lock); }
void add(void) { add_under(&mutex); }
void add_elsewhere(void) { add_under(&other_mutex); }
void run_job(void* job, void* unused) { add(), ++*(int*)job; }
void receive(void) { ++*(int*)g_async_queue_pop(queue); }

void await(void) {
  g_mutex_lock(&mutex);
  while (data == 0) g_cond_wait(&changed, &mutex);
  g_mutex_unlock(&mutex);
}

void hand_over(void) {
  ++data;
  g_async_queue_push(queue, &data);
  CASE(late_write) ++data;
}

void use_pool(void) {
  int jobs[2] = {0, 0};
  GThreadPool* pool = g_thread_pool_new(run_job, NULL, 2, TRUE, NULL);
  for (int at = 0; at < 2; ++at) ++jobs[at], g_thread_pool_push(pool, &jobs[at], NULL);
  g_thread_pool_free(pool, FALSE, TRUE);
  assert(jobs[0] + jobs[1] + data == 6);
}

void initialise(void) {
  static gsize done;
  if (g_once_init_enter(&done)) ++data, g_once_init_leave(&done, 1);
  assert(data == 1);
}

gboolean finish(void* unused) { return ++data, g_main_loop_quit(loop), G_SOURCE_REMOVE; }
void post(void) { ++data, g_idle_add(finish, NULL); }
void run_loop(void) { g_main_loop_run(loop); }

void read_version(void) {
  urcu_memb_register_thread();
  urcu_memb_read_lock();
  assert(rcu_dereference(current)->number >= 0);
  urcu_memb_read_unlock();
  urcu_memb_unregister_thread();
}

void retire(struct rcu_head* head) { ((struct Version*)head)->number = 0; }

void replace_version(void) {
  struct Version* fresh = malloc(sizeof *fresh);
  fresh->number = 1;
  struct Version* old = rcu_xchg_pointer(&current, fresh);
  urcu_memb_register_thread();
  CASE(grace_period) urcu_memb_synchronize_rcu();
  CASE(deferred) urcu_memb_call_rcu(&old->head, retire), urcu_memb_barrier();
  retire(&old->head);
  urcu_memb_unregister_thread();
}

void before_gate(void) {
  CASE(beside_gate) open_gate();
  ++data;
  CASE(annotated_gate) __tsan_release(&data);
  if (strcmp(argv[argc - 1], "beside_gate") != 0) open_gate();
}

void after_gate(void) {
  pass_gate();
  CASE(annotated_gate) __tsan_acquire(&data);
  ++data;
}

int main(int count, char** words) {
  argc = count, argv = words;
  queue = g_async_queue_new();
  current = calloc(1, sizeof *current);
  CASE(mutex) both(add, add);
  CASE(two_mutexes) both(add, add_elsewhere);
  CASE(condition) both(await, add);
  CASE(queue) both(hand_over, receive);
  CASE(late_write) both(hand_over, receive);
  CASE(pool) use_pool();
  CASE(once) both(initialise, initialise);
  CASE(idle) loop = g_main_loop_new(NULL, FALSE), both(run_loop, post);
  CASE(grace_period) both(read_version, replace_version);
  CASE(no_grace_period) both(read_version, replace_version);
  CASE(deferred) both(read_version, replace_version);
  if (strstr(argv[argc - 1], "gate")) both(before_gate, after_gate);
}
#endif
