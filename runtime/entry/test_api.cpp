// The functions behind <heddle/heddle.h>.
#include <pthread.h>

#include "entry/intercept.h"
#include "memory/heap.h"
#include "memory/object_calls.h"
#include "memory/races.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "world/conflicts.h"

namespace heddle::rt {

// By the hashes of the two names.
struct PinnedOrder {
  uint64_t first;
  uint64_t then;
  PinnedOrder* next;
};

namespace {

// Time jumps to this only when nothing else can happen.
constexpr Time kPinnedOrderWaitLimit = 3600 * kSecond;

bool is_held_back(uint64_t point) {
  for (const PinnedOrder* order = process.pinned_orders; order != nullptr; order = order->next) {
    if (order->then == point) return true;
  }
  return false;
}

void drop_orders_with(uint64_t point) {
  for (PinnedOrder** link = &process.pinned_orders; *link != nullptr;) {
    if ((*link)->first == point || (*link)->then == point) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
}

}  // namespace

HEDDLE_INTERCEPT(void, __heddle_name_thread, const char* name) { pthread_setname_np(pthread_self(), name); }

HEDDLE_INTERCEPT(void, __heddle_benign_race, const volatile void* start, size_t size) {
  declare_benign(start, size);
}

HEDDLE_INTERCEPT(void, __heddle_order, const char* first, const char* then) {
  process.pinned_orders = make_in_heap(PinnedOrder{mix(0, first), mix(0, then), process.pinned_orders});
}

HEDDLE_INTERCEPT(void, __heddle_point, const char* name) {
  const uint64_t point = mix(0, name);
  const void* orders = static_cast<void*>(&process.pinned_orders);
  schedule_call(EventKind::Wait, orders);
  const WaitRules rules{.deadline = deadline_after(kPinnedOrderWaitLimit), .may_time_out_early = false};
  while (is_held_back(point) && wait_on(sync_at(orders), rules) != Wakeup::TimedOut) {
  }
  touch(Touch::Write, orders);
  drop_orders_with(point);
  wake(sync_at(orders));
}

}  // namespace heddle::rt
