// A set of threads whose operations cost one word for every 64 threads in use.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/arch/x86_64/machine.h"
#include "base/system.h"
#include "heddle/abi/protocol.h"

namespace heddle::rt {

class ThreadSet {
 public:
  // Leaves the words beyond the first as they are: sets are made and cleared all the time.
  constexpr ThreadSet() { std::fill_n(words_, std::is_constant_evaluated() ? std::size(words_) : 1, 0); }
  ThreadSet(const ThreadSet& other) { *this = other; }

  ThreadSet& operator=(const ThreadSet& other) {
    if (this == &other) return *this;
    size_ = other.size_;
    words_[0] = other.words_[0];
    if (is_wide()) std::copy_n(other.words_, size_, words_);
    return *this;
  }

  void clear() {
    size_ = 1;
    words_[0] = 0;
  }

  [[gnu::always_inline]] void add(ThreadId thread) {
    extend(thread / 64 + 1);
    words_[thread / 64] |= bit(thread);
  }

  [[gnu::always_inline]] void remove(ThreadId thread) {
    if (thread / 64U < size_) words_[thread / 64] &= ~bit(thread);
  }

  void add(const ThreadSet& other) {
    words_[0] |= other.words_[0];
    if (!other.is_wide()) return;
    extend(other.size_);
    for (unsigned at = 1; at < other.size_; ++at) words_[at] |= other.words_[at];
  }

  void remove(const ThreadSet& other) {
    words_[0] &= ~other.words_[0];
    if (!other.is_wide()) return;
    for (unsigned at = 1; at < size_; ++at) words_[at] &= ~other.word(at);
  }

  bool contains(ThreadId thread) const { return (word(thread / 64) & bit(thread)) != 0; }
  bool empty() const { return words_[0] == 0 && (!is_wide() || count() == 0); }

  bool within(const ThreadSet& other) const {
    if ((words_[0] & ~other.words_[0]) != 0) return false;
    for (unsigned at = 1; at < size_; ++at) {
      if ((words_[at] & ~other.word(at)) != 0) return false;
    }
    return true;
  }

  unsigned count() const {
    unsigned total = std::popcount(words_[0]);
    if (!is_wide()) return total;
    for (unsigned at = 1; at < size_; ++at) total += std::popcount(words_[at]);
    return total;
  }

  // The member with `rank` smaller ones, which must exist.
  [[gnu::always_inline]] ThreadId nth(unsigned rank) const {
    unsigned at = 0;
    if (is_wide()) {
      while (rank >= static_cast<unsigned>(std::popcount(words_[at]))) rank -= std::popcount(words_[at++]);
    }
    return at * 64 + nth_bit(words_[at], rank);
  }

  // Round robin: this thread, or the next larger member, or else the smallest. The set must not be empty.
  ThreadId from(ThreadId thread) const {
    if (!is_wide() && thread < 64) [[likely]] {
      return (std::countr_zero(std::rotr(words_[0], thread)) + thread) % 64;
    }
    unsigned at = thread / 64;
    uint64_t rest = word(at) & (~uint64_t{0} << thread % 64);
    while (rest == 0) {
      at = at + 1 < size_ ? at + 1 : 0;
      rest = words_[at];
    }
    return at * 64 + std::countr_zero(rest);
  }

  ThreadId after(ThreadId thread) const { return from(thread + 1); }

  // The visitor may remove the member that it is given.
  void for_each(auto visit) const {
    for (unsigned at = 0; at < size_; ++at) {
      for (uint64_t rest = words_[at]; rest != 0; rest &= rest - 1) {
        visit(static_cast<ThreadId>(at * 64 + std::countr_zero(rest)));
      }
    }
  }

  Range bytes_in_use() const { return {address_of(this), address_of(words_ + size_)}; }

  // All of the set, for as long as there are at most 64 threads.
  uint64_t& first_word() { return words_[0]; }
  uint64_t word(unsigned at) const { return at < size_ ? words_[at] : 0; }

 private:
  static uint64_t bit(ThreadId thread) { return uint64_t{1} << thread % 64; }
  bool is_wide() const { return __builtin_expect(size_ > 1, false); }

  void extend(unsigned size) {
    while (__builtin_expect(size_ < size, false)) words_[size_++] = 0;
  }

  unsigned size_ = 1;
  uint64_t words_[kMaxThreads / 64];
};

}  // namespace heddle::rt
