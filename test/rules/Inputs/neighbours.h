// Each rule fires somewhere in these classes. The method below the comment that names it is the one on which
// it fires, or else the nearest that it must leave alone. With -DFAULT, that method loses an update.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>

#include "bump.h"

class Results {
 public:
  struct Stamped {
    int count;
    long long extra;
  };
  struct Token {
    explicit Token(Results& /*results*/) {}
  };

  // rule: clock
  Stamped stamp() { return {BUMP(n_[0]), std::chrono::steady_clock::now().time_since_epoch().count()}; }
  // rule: address
  Stamped place() { return {BUMP(n_[1]), reinterpret_cast<intptr_t>(std::make_unique<int>().get())}; }
  // rule: random
  Stamped draw() { return {BUMP(n_[2]), std::random_device()()}; }
  int with_token(const Token& /*token*/) { return BUMP(n_[3]); }
  // rule: token
  int without_token() { return BUMP(n_[3]); }
  int size_approx() const { return n_[4] - n_[4]; }
  // rule: approximate-name
  int guess() { return BUMP(n_[4]); }
  // rule: buffer-result
  const char* peek() { return BUMP(n_[5]) == 1 ? "first" : nullptr; }
  int peeks() const { return n_[5]; }
  // rule: input-pointer
  int add(int& /*item*/) { return BUMP(n_[6]); }
  // rule: repeated-callback
  int apply(const std::function<void(int)>& function) { return function(1), BUMP(n_[7]); }

 private:
  std::atomic<int> n_[8] = {};
};

class Calls {
 public:
  enum class Colour { Red, Green, Count };

  int unsafe_next() { return ++plain_; }
  // rule: unsafe-name
  int safe_next() { return BUMP(n_[0]); }
  // Not thread-safe.
  int documented() { return ++plain_; }
  // rule: unsafe-comment
  int below_documented() { return BUMP(n_[1]); }
  int next_locked() { return ++plain_; }
  // rule: locked-name
  int locked_next() { return BUMP(n_[2]); }
  int* begin() { return &plain_; }
  // rule: begin-end
  int end() { return BUMP(n_[3]); }
  void swap(Calls& other) { std::swap(plain_, other.plain_); }
  // rule: assignment
  int operator=(int /*number*/) { return BUMP(n_[4]); }
  friend void helper(Calls& calls) { ++calls.plain_; }
  // rule: friend
  friend int operator++(Calls& calls) { return BUMP(calls.n_[5]); }
  // rule: free-function
  int wrapped() { return BUMP(n_[6]); }
  void sort(int (*cmp)(int, int)) { plain_ = cmp(1, 2); }
  // rule: comparator
  int visit(void (*visitor)()) { return static_cast<void>(visitor), BUMP(n_[7]); }
  void watch(int pid) { plain_ = pid; }
  // rule: outside-number
  int report(int support) { return support + BUMP(n_[8]); }
  // rule: last-enumerator
  int paint(Colour colour) { return colour == Colour::Count ? ++plain_ : BUMP(n_[9]); }
  // rule: default-argument
  int ordered(std::memory_order /*order*/ = std::memory_order_seq_cst) { return BUMP(n_[10]); }

 private:
  std::atomic<int> n_[11] = {};
  int plain_ = 0;
};

inline int twice(Calls& calls) { return calls.wrapped() + calls.wrapped(); }

class Arguments {
 public:
  explicit Arguments(unsigned flags) { static_cast<void>(flags); }

  // rule: path
  int open(const std::string& path) { return path.empty() ? 0 : BUMP(n_[0]); }
  // rule: descriptor
  int serve(int fd) { return fd < 0 ? 0 : BUMP(n_[13]); }
  // rule: key, flags
  int find(int key) { return key + BUMP(n_[1]); }
  // rule: wait
  int poll(int timeout) { return timeout + BUMP(n_[2]); }
  // rule: value
  int limit(int max_value) { return max_value + BUMP(n_[3]); }
  // rule: size
  int grow(int size) { return size + BUMP(n_[4]); }
  // rule: alignment
  int pad(int alignment) { return alignment + BUMP(n_[5]); }
  // rule: setter
  int set_owner(const void* owner) { return owner == nullptr ? BUMP(n_[6]) : 0; }
  // rule: length
  bool hash(const char* /*bytes*/, size_t length) { return length > 0 && BUMP(n_[7]) % 2 == 1; }
  // rule: range
  bool scan(const int* first, const int* last) { return first != last && BUMP(n_[8]) % 2 == 1; }
  // rule: output-buffer
  int copy(void* out) { return *static_cast<char*>(out) = static_cast<char>(BUMP(n_[9])); }
  // rule: allocator
  long* allocate(size_t size) { return size > 0 && BUMP(n_[10]) % 2 == 1 ? &block_ : nullptr; }
  // rule: update-function
  int update(const std::function<void(int&)>& function) {
    int number = BUMP(n_[11]);
    return function(number), number;
  }
  // rule: template-argument
  template <class Func>
  int call(Func /*function*/) {
    return BUMP(n_[12]);
  }

 private:
  std::atomic<int> n_[14] = {};
  long block_ = 0;
};

class CountingLock {
 public:
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }
  // rule: lock-pair
  int block() { return BUMP(n_[0]); }
  int owner() const { return 0; }
  // rule: lock-state
  int ownership() { return BUMP(n_[1]); }

 private:
  std::mutex mutex_;
  std::atomic<int> n_[2] = {};
};

class Worker {
 public:
  ~Worker() { thread_.join(); }

  // rule: timer
  int repeat(std::chrono::microseconds /*period*/) { return BUMP(n_[0]); }
  // rule: deferred-output
  int async(int& /*result*/) { return BUMP(n_[1]); }

 private:
  std::atomic<int> n_[2] = {};
  std::thread thread_{[] {}};
};

struct tally {
  std::atomic<int> n[3];
};
inline void tally_init(tally* /*t*/) {}
inline void tally_destroy(tally* /*t*/) {}
inline void tally_ref(tally* /*t*/) {}
// rule: c-initialiser
inline int tally_create_id(tally* t) { return BUMP(t->n[0]); }
// rule: c-destructor
inline int tally_delete(tally* t, int /*id*/) { return BUMP(t->n[1]); }
// rule: c-reference
inline int tally_next_ref(tally* t) { return BUMP(t->n[2]); }
