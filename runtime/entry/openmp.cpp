// The order that OpenMP gives, from the tool interface of its specification (OMPT), as in Archer (Atzeni and
// others, IPDPS 2016). The numbers and layouts are the specification's, so that no header of libomp is
// needed.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "entry/intercept.h"
#include "memory/happens_before.h"
#include "memory/heap.h"
#include "schedule/scheduler.h"
#include "world/conflicts.h"

namespace heddle::rt::openmp {
namespace {

enum Endpoint : int { kBegin = 1, kEnd };
enum WaitKind : int { kTaskwait = 5, kTaskgroup };
enum TaskStatus : int { kComplete = 1, kCancel = 3, kLateFulfil = 6, kTaskwaitComplete = 8 };
enum DependenceType : int { kIn = 1, kSource = 5, kSink };

struct Dependence {
  uintptr_t variable;
  DependenceType type;
};

// Only its address matters.
using Signal = char;

struct Region {
  Signal start;
  Signal barriers[2];  // In turn, since a thread may reach the next before another has left the last.
  Signal iterations;
};

// Tasks that can be waited for: the children of one, or those of a taskgroup.
struct Group {
  Signal done = 0;
  unsigned unfinished = 0;
  Group* outer = nullptr;
};

struct Task {
  Region* region;
  Task* parent = nullptr;
  Group* group = nullptr;
  std::span<const Dependence> dependences = {};
  unsigned barriers_passed = 0;
  Signal start = 0;
  Group children = {};

  Signal& barrier() const { return region->barriers[barriers_passed % 2]; }
};

int (*get_task_memory)(void** start, size_t* size, int block);
int (*thread_number)(void* place);
int (*run_queued_task)(void* place, int thread, int unused);

void send(const Signal& signal) { release(stated_sync(&signal)); }
void receive(const Signal& signal) { acquire(stated_sync(&signal)); }

const Signal& signal_of(const Dependence& dependence, bool of_readers) {
  return *pointer_to<Signal>(dependence.variable | (of_readers ? 4 : 8) * kAddressLimit);
}

void await_dependences(const Task& task) {
  for (const Dependence& dependence : task.dependences) {
    receive(signal_of(dependence, false));
    if (dependence.type != kIn) receive(signal_of(dependence, true));
  }
}

std::array<Group*, 2> groups_of(const Task& task) {
  return {task.parent != nullptr ? &task.parent->children : nullptr, task.group};
}

// libomp counts a task as done only after it has reported that, and has woken threads for its successors.
bool is_ending_task(Thread& thread) {
  const EventKind next = thread.pending.kind;
  return &thread != run.current && thread.has_extras &&
         extras_of(thread).ended_task_at == thread.pending.site &&
         (next == EventKind::Lock || next == EventKind::Unlock || next == EventKind::Notify);
}

// libomp would wait in a loop without any call, where no other thread could get a turn. So it finds the wait
// over.
void work_until_done(const Group& group) {
  if (run_queued_task == nullptr) return;
  while (group.unfinished > 0 || std::ranges::any_of(threads, threads + run.slots_used, is_ending_task)) {
    run_queued_task(nullptr, thread_number(nullptr), 0);
    yield(caller_site());
  }
}

void complete(const Task& task) {
  send(task.barrier());
  for (Group* group : groups_of(task)) {
    if (group == nullptr) continue;
    send(group->done);
    --group->unfinished;
  }
  note_change();
  extras_of(self()).ended_task_at = caller_site();
  for (const Dependence& dependence : task.dependences) send(signal_of(dependence, dependence.type == kIn));
}

// libomp hands it to the next task by an allocator of its own. What it reports leaves out the task's header.
void forget_task_memory() {
  constexpr size_t kHeaderBytes = 64;
  void* start = nullptr;
  size_t size = 0;
  get_task_memory(&start, &size, 0);
  if (start != nullptr && run.races_possible)
    forget_range(round_down(address_of(start), 8) - kHeaderBytes, size + kHeaderBytes + 8);
}

void on_parallel_begin(Task** /*task*/, const void* /*frame*/, Region** region) {
  *region = make_in_heap(Region{});
  send((*region)->start);
}

void on_parallel_end(Region** region) {
  for (const Signal& barrier : (*region)->barriers) receive(barrier);
}

void on_implicit_task(Endpoint endpoint, Region** region, Task** task) {
  if (endpoint != kBegin) return;
  if (*region == nullptr) *region = make_in_heap(Region{});
  *task = make_in_heap(Task{*region});
  receive((*region)->start);
}

void on_sync_region(WaitKind kind, Endpoint endpoint, Region** region, Task** waiting) {
  Task& task = **waiting;
  if (kind == kTaskwait) {
    if (endpoint == kEnd) receive(task.children.done);
  } else if (kind == kTaskgroup && endpoint == kBegin) {
    task.group = make_in_heap(Group{.outer = task.group});
  } else if (kind == kTaskgroup) {
    receive(std::exchange(task.group, task.group->outer)->done);
  } else if (endpoint == kBegin) {
    send(task.barrier());
  } else if (region != nullptr) {  // A worker leaves the last barrier only when the next region starts.
    receive(task.barrier());
    ++task.barriers_passed;
  }
}

void on_wait(WaitKind kind, Endpoint endpoint, Region** /*region*/, Task** task) {
  if (endpoint == kBegin && kind == kTaskwait) work_until_done((*task)->children);
  if (endpoint == kBegin && kind == kTaskgroup) work_until_done(*(*task)->group);
}

// Inside a barrier, a thread combines the values of those that have arrived.
void on_reduction(WaitKind /*kind*/, Endpoint endpoint, Region** /*region*/, Task** task) {
  endpoint == kBegin ? receive((*task)->barrier()) : send((*task)->barrier());
}

void on_task_create(Task** creator, const void* /*frame*/, Task** task, int flags) {
  constexpr int kIsWaitForDependences = 0x10;
  Task& parent = **creator;
  *task = make_in_heap(Task{.region = parent.region,
                            .parent = &parent,
                            .group = parent.group,
                            .barriers_passed = parent.barriers_passed});
  if ((flags & kIsWaitForDependences) != 0) return work_until_done(parent.children);
  for (Group* group : groups_of(**task)) {
    if (group != nullptr) ++group->unfinished;
  }
  send((*task)->start);
}

void on_dependences(Task** task, const Dependence* first, int count) {
  if (count == 0) return;
  if (first->type == kSource) return send((*task)->region->iterations);
  if (first->type == kSink) return receive((*task)->region->iterations);
  auto* copy = static_cast<Dependence*>(allocate(count * sizeof(Dependence)));
  if (copy == nullptr) fatal("the program is out of memory");
  (*task)->dependences = {copy, std::copy_n(first, count, copy)};
}

void on_task_schedule(Task** prior, TaskStatus status, Task** next) {
  if (status == kTaskwaitComplete) return await_dependences(**prior);
  // An untied task may go on in another thread, and a detached one end there.
  send((*prior)->start);
  if (status == kComplete || status == kCancel || status == kLateFulfil) {
    receive((*prior)->start);
    complete(**prior);
    if (status != kLateFulfil) forget_task_memory();
  }
  if (next == nullptr || *next == nullptr) return;
  receive((*next)->start);
  await_dependences(**next);
}

void on_mutex_acquire(int /*kind*/, unsigned /*hint*/, unsigned /*implementation*/, const Signal* lock) {
  if (run.threads_created > 0) schedule({address_of(lock), caller_site(), EventKind::Acquire});
  touch(Touch::Write, lock);
}

void on_mutex_acquired(int /*kind*/, const Signal* lock) {
  Sync& sync = stated_sync(lock);
  // The release is reported after it has happened, and the last holder may not have got that far.
  const ThreadId holder = std::exchange(sync.releaser, self().id);
  if (holder != kNoThread && run.races_possible) self().clock.join(threads[holder].clock);
  acquire(sync);
}

void on_mutex_released(int /*kind*/, const Signal* lock) {
  Sync& sync = stated_sync(lock);
  if (sync.releaser == self().id) sync.releaser = kNoThread;
  release(sync);
}

int initialise(void* (*look_up)(const char* name)) {
  process.refuses_new_files = false;
  get_task_memory = reinterpret_cast<decltype(get_task_memory)>(look_up("ompt_get_task_memory"));
  thread_number = next_definition<int(void*)>("__kmpc_global_thread_num");
  run_queued_task = next_definition<int(void*, int, int)>("__kmpc_omp_taskyield");
  const auto set_callback = reinterpret_cast<int (*)(int, void*)>(look_up("ompt_set_callback"));
  const auto on = [&](int event, auto* callback) { set_callback(event, reinterpret_cast<void*>(callback)); };
  on(3, on_parallel_begin);
  on(4, on_parallel_end);
  on(5, on_task_create);
  on(6, on_task_schedule);
  on(7, on_implicit_task);
  on(16, on_wait);
  on(17, on_mutex_released);
  on(18, on_dependences);
  on(23, on_sync_region);
  on(26, on_mutex_acquire);
  on(27, on_mutex_acquired);
  on(31, on_reduction);
  return 1;
}

struct Tool {
  decltype(&openmp::initialise) initialise = openmp::initialise;
  void (*finalise)() = [] {};
  void* data = nullptr;
};

constinit Tool tool;

}  // namespace

// libomp calls this first of all.
HEDDLE_INTERCEPT(void*, ompt_start_tool, void) {
  // It would compare the real processors with those of the model, and abort.
  setenv("KMP_AFFINITY", "disabled", 1);
  // Its idle threads are to wait or yield, not to spin where no hook sees it.
  setenv("KMP_BLOCKTIME", "0", 1);
  setenv("KMP_USE_YIELD", "1", 1);
  // It would register itself in a file, which each execution would leave behind. It does without.
  process.refuses_new_files = !is_direct();
  return &tool;
}

}  // namespace heddle::rt::openmp
