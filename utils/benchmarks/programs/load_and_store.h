// What a mutant calls in place of an atomic update: the same result, from a load and a store.
#pragma once

#include <cstring>

namespace mutant {

template <class Atomic>
struct LoadAndStore {
  Atomic& atomic;
  using Value = decltype(atomic.load());

  template <class... Orders>
  Value fetch_add(Value step, Orders... /*orders*/) {
    const Value old = atomic.load();
    atomic.store(old + step);
    return old;
  }

  template <class... Orders>
  Value fetch_sub(Value step, Orders... /*orders*/) {
    return fetch_add(-step);
  }

  template <class... Orders>
  bool compare_exchange_strong(Value& expected, Value desired, Orders... /*orders*/) {
    const Value old = atomic.load();
    if (std::memcmp(&old, &expected, sizeof old) != 0) {
      expected = old;
      return false;
    }
    atomic.store(desired);
    return true;
  }

  template <class... Orders>
  bool compare_exchange_weak(Value& expected, Value desired, Orders... /*orders*/) {
    return compare_exchange_strong(expected, desired);
  }

  Value operator++() { return fetch_add(1) + 1; }
  Value operator--() { return fetch_sub(1) - 1; }
  Value operator++(int) { return fetch_add(1); }
  Value operator--(int) { return fetch_sub(1); }
};

template <class Atomic>
LoadAndStore<Atomic> load_and_store(Atomic& atomic) {
  return {atomic};
}

}  // namespace mutant
