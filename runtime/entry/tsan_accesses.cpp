// ThreadSanitizer's functions for accesses that its compiler pass does not see, which programs call
// themselves. Each is an access at the site of its call.
#include <cstring>

#include "entry/intercept.h"
#include "entry/library.h"
#include "heddle/abi/trace.h"

namespace heddle::rt {
namespace {

template <class Word>
Word load_unaligned(const void* address) {
  CallerAccesses().reads(address, sizeof(Word));
  Word value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class Word>
void store_unaligned(void* address, Word value) {
  CallerAccesses().writes(address, sizeof value);
  std::memcpy(address, &value, sizeof value);
}

// Announces the operation, as the pass would have.
class CallerAtomic : public CallerAccesses {
 public:
  CallerAtomic(const void* address, EventKind intent) {
    __heddle_announce(address, site(), static_cast<uint32_t>(intent));
  }
};

template <class Word>
Word update_for_caller(Word* address, AtomicUpdate operation, Word operand, MemoryOrder order) {
  const CallerAtomic call(address, EventKind::AtomicUpdate);
  return __heddle_atomic_update(address, sizeof(Word), operation, operand, order, call.site());
}

template <class Word>
int exchange_for_caller(Word* address, Word* expected, Word desired, ExchangeRules rules) {
  const CallerAtomic call(address, EventKind::AtomicUpdate);
  const auto result =
      __heddle_atomic_compare_exchange(address, sizeof(Word), *expected, desired, rules, call.site());
  if (result.exchanged == 0) *expected = result.previous;
  return static_cast<int>(result.exchanged);
}

}  // namespace

HEDDLE_INTERCEPT(void, __tsan_read_range, void* start, size_t size) { CallerAccesses().reads(start, size); }
HEDDLE_INTERCEPT(void, __tsan_write_range, void* start, size_t size) { CallerAccesses().writes(start, size); }
HEDDLE_ALIAS(__tsan_read_range_pc, __tsan_read_range);
HEDDLE_ALIAS(__tsan_write_range_pc, __tsan_write_range);

#define HEDDLE_ACCESSES_OF(bytes)                                                                         \
  HEDDLE_INTERCEPT(void, __tsan_read##bytes, void* address) { CallerAccesses().reads(address, bytes); }   \
  HEDDLE_INTERCEPT(void, __tsan_write##bytes, void* address) { CallerAccesses().writes(address, bytes); } \
  HEDDLE_ALIAS(__tsan_unaligned_read##bytes, __tsan_read##bytes);                                         \
  HEDDLE_ALIAS(__tsan_unaligned_write##bytes, __tsan_write##bytes)

HEDDLE_ACCESSES_OF(1);
HEDDLE_ACCESSES_OF(2);
HEDDLE_ACCESSES_OF(4);
HEDDLE_ACCESSES_OF(8);
HEDDLE_ACCESSES_OF(16);

// A library says which of its objects a call reads or changes.
HEDDLE_ALIAS(__tsan_external_read, __tsan_read1);
HEDDLE_ALIAS(__tsan_external_write, __tsan_write1);
HEDDLE_INTERCEPT(const char*, __tsan_external_register_tag, const char* type) { return type; }

#define HEDDLE_UNALIGNED_OF(bits)                                                                  \
  HEDDLE_INTERCEPT(uint##bits##_t, __sanitizer_unaligned_load##bits, const void* address) {        \
    return load_unaligned<uint##bits##_t>(address);                                                \
  }                                                                                                \
  HEDDLE_INTERCEPT(void, __sanitizer_unaligned_store##bits, void* address, uint##bits##_t value) { \
    store_unaligned(address, value);                                                               \
  }

HEDDLE_UNALIGNED_OF(16)
HEDDLE_UNALIGNED_OF(32)
HEDDLE_UNALIGNED_OF(64)

// NOLINTBEGIN(bugprone-macro-parentheses): Word is a type.
#define HEDDLE_UPDATE_OF(Word, name, operation)                                  \
  HEDDLE_INTERCEPT(Word, name, Word* address, Word operand, MemoryOrder order) { \
    return update_for_caller(address, AtomicUpdate::operation, operand, order);  \
  }

#define HEDDLE_ATOMICS_OF(Word, prefix)                                                                \
  HEDDLE_INTERCEPT(Word, prefix##_load, Word* address, MemoryOrder order) {                            \
    const CallerAtomic call(address, EventKind::AtomicLoad);                                           \
    return __heddle_atomic_load(address, sizeof(Word), order, call.site());                            \
  }                                                                                                    \
  HEDDLE_INTERCEPT(void, prefix##_store, Word* address, Word value, MemoryOrder order) {               \
    const CallerAtomic call(address, EventKind::AtomicStore);                                          \
    __heddle_atomic_store(address, sizeof(Word), value, order, call.site());                           \
  }                                                                                                    \
  HEDDLE_UPDATE_OF(Word, prefix##_exchange, Exchange)                                                  \
  HEDDLE_UPDATE_OF(Word, prefix##_fetch_add, Add)                                                      \
  HEDDLE_UPDATE_OF(Word, prefix##_fetch_sub, Subtract)                                                 \
  HEDDLE_UPDATE_OF(Word, prefix##_fetch_and, And)                                                      \
  HEDDLE_UPDATE_OF(Word, prefix##_fetch_or, Or)                                                        \
  HEDDLE_UPDATE_OF(Word, prefix##_fetch_xor, Xor)                                                      \
  HEDDLE_UPDATE_OF(Word, prefix##_fetch_nand, Nand)                                                    \
  HEDDLE_INTERCEPT(int, prefix##_compare_exchange_strong, Word* address, Word* expected, Word desired, \
                   uint8_t success, uint8_t failure) {                                                 \
    return exchange_for_caller(address, expected, desired, {success, failure, 0});                     \
  }                                                                                                    \
  HEDDLE_INTERCEPT(int, prefix##_compare_exchange_weak, Word* address, Word* expected, Word desired,   \
                   uint8_t success, uint8_t failure) {                                                 \
    return exchange_for_caller(address, expected, desired, {success, failure, 1});                     \
  }                                                                                                    \
  HEDDLE_INTERCEPT(Word, prefix##_compare_exchange_val, Word* address, Word expected, Word desired,    \
                   uint8_t success, uint8_t failure) {                                                 \
    exchange_for_caller(address, &expected, desired, {success, failure, 0});                           \
    return expected;                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_ATOMICS_OF(uint8_t, __tsan_atomic8)
HEDDLE_ATOMICS_OF(uint16_t, __tsan_atomic16)
HEDDLE_ATOMICS_OF(uint32_t, __tsan_atomic32)
HEDDLE_ATOMICS_OF(uint64_t, __tsan_atomic64)

HEDDLE_INTERCEPT(void, __tsan_atomic_thread_fence, MemoryOrder order) {
  __heddle_fence(order, 1, CallerAccesses().site());
}
HEDDLE_INTERCEPT(void, __tsan_atomic_signal_fence, MemoryOrder order) {
  __heddle_fence(order, 0, CallerAccesses().site());
}

}  // namespace heddle::rt
