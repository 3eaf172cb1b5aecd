// The search for a serial order that explains an outcome.
#pragma once

#include <cstdint>
#include <vector>

#include "classes/judge.h"
#include "classes/serial_orders.h"

namespace heddle {

// An outcome, as far as the calls of one layout go.
class History {
 public:
  // Keeps a reference to all three.
  History(const Outcome& outcome, const TestRules& rules, const Layout& layout);

  const CallResult& call(uint32_t index) const { return outcome_.calls[index]; }
  bool matches(uint32_t index, const CallResult& serial) const;

  // The calls that ended, in each part of the test.
  const Sequence& prefix() const { return prefix_; }
  const Sequence& ended() const { return ended_; }  // In the order in which they did.
  const Sequence& suffix() const { return suffix_; }
  const Sequence& pending() const { return pending_; }
  bool is_concurrent(uint32_t index) const { return thread_of_[index] >= 0; }
  bool on_one_thread(uint32_t one, uint32_t other) const { return thread_of_[one] == thread_of_[other]; }

  // Whether `index` may come next, while the calls of `left` have yet to.
  bool is_ready(uint32_t index, const Sequence& left) const;
  // `order`, and then the calls of `left` in an order that is allowed.
  Sequence extended(Sequence order, Sequence left) const;

 private:
  bool precedes(uint32_t one, uint32_t other) const;
  void widen_to_quiescence();

  const Outcome& outcome_;
  const TestRules& rules_;
  std::vector<int> thread_of_;
  std::vector<uint32_t> begins_;
  std::vector<uint32_t> ends_;
  Sequence prefix_;
  Sequence ended_;
  Sequence suffix_;
  Sequence pending_;
};

enum class Pending : uint8_t { MustBlock, Ignored };

// Looks for an order in which each call runs alone. Fine, Undecided or WrongResults.
Ruling find_witness(const History& history, SerialOrders& orders, Pending pending);

// Looks for an order in which some calls wait for later ones, as those of a barrier or a rendezvous must.
Ruling find_meeting(const History& history, SerialOrders& orders);

}  // namespace heddle
