#include "threads/keys.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "memory/heap.h"

namespace heddle::rt {

struct Key {
  void (*destructor)(void*);
  uint32_t generation;  // Odd while the key is in use.
};

struct KeyValue {
  void* value;
  uint32_t generation;
};

namespace {

bool is_live_key(unsigned key) {
  return process.keys != nullptr && key < PTHREAD_KEYS_MAX && process.keys[key].generation % 2 == 1;
}

}  // namespace

int create_key(unsigned* key, void (*destructor)(void*)) {
  if (process.keys == nullptr) process.keys = static_cast<Key*>(allocate(PTHREAD_KEYS_MAX * sizeof(Key)));
  if (process.keys == nullptr) return ENOMEM;
  for (unsigned free = 0; free < PTHREAD_KEYS_MAX; ++free) {
    if (is_live_key(free)) continue;
    process.keys[free] = {destructor, process.keys[free].generation + 1};
    *key = free;
    return 0;
  }
  return EAGAIN;
}

int delete_key(unsigned key) {
  if (!is_live_key(key)) return EINVAL;
  ++process.keys[key].generation;
  return 0;
}

int set_key_value(unsigned key, const void* value) {
  if (!is_live_key(key)) return EINVAL;
  ThreadExtras& extras = extras_of(self());
  if (key >= extras.key_value_count) {
    const uint32_t count = 2 * key + 4;
    auto* values = static_cast<KeyValue*>(allocate(count * sizeof(KeyValue)));
    if (values == nullptr) return ENOMEM;
    std::copy_n(extras.key_values, extras.key_value_count, values);
    extras.key_values = values;
    extras.key_value_count = count;
  }
  extras.key_values[key] = {const_cast<void*>(value), process.keys[key].generation};
  return 0;
}

void* key_value(unsigned key) {
  const ThreadExtras& extras = extras_of(self());
  if (key >= extras.key_value_count || !is_live_key(key)) return nullptr;
  const KeyValue& entry = extras.key_values[key];
  return entry.generation == process.keys[key].generation ? entry.value : nullptr;
}

void destroy_key_values(Thread& thread) {
  const ThreadExtras& extras = extras_of(thread);
  bool again = true;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && std::exchange(again, false); ++round) {
    for (unsigned key = 0; key < extras.key_value_count; ++key) {
      void* value = key_value(key);
      if (value == nullptr || process.keys[key].destructor == nullptr) continue;
      extras.key_values[key].value = nullptr;
      process.keys[key].destructor(value);
      again = true;
    }
  }
}

}  // namespace heddle::rt
