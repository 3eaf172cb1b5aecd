// A harness whose one thunk makes atomic operations. Its result has a letter for each: 'A' + the value read.
#include "litmus.h"

#include <heddle/abi/harness.h>

#include <string>

namespace {

std::atomic<int> locations[kLitmusLocations];

int perform(const LitmusOperation& operation) {
  std::atomic<int>& location = locations[operation.location];
  const auto order = static_cast<std::memory_order>(operation.order);
  int seen = operation.expected;
  switch (operation.kind) {
    case LitmusOperation::Load: return location.load(order);
    case LitmusOperation::Store: return location.store(operation.value, order), 0;
    case LitmusOperation::Exchange: return location.exchange(operation.value, order);
    case LitmusOperation::Fence: return std::atomic_thread_fence(order), 0;
    default:
      location.compare_exchange_strong(seen, operation.value, order,
                                       static_cast<std::memory_order>(operation.failure));
      return seen;
  }
}

void run(const unsigned char* bytes, size_t size) {
  std::string results;
  __heddle_call_begin();
  for (size_t at = 0; at < size; at += sizeof(LitmusOperation))
    results += static_cast<char>('A' + perform(*reinterpret_cast<const LitmusOperation*>(bytes + at)));
  __heddle_call_end();
  __heddle_call_result(results.data(), results.size());
}

}  // namespace

int main() {
  static constexpr HeddleThunk kThunks[] = {run};
  __heddle_run_harness(kThunks, 1);
}
