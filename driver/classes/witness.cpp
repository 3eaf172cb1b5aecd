#include "classes/witness.h"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

// An order that is run in vain costs less than a round trip only while its schedules are few.
constexpr size_t kExecutionsPerRequest = 32;
constexpr size_t kMostWitnessOrders = 5000;
constexpr size_t kMostMeetingOrders = 720;

Sequence without(Sequence calls, uint32_t call) {
  std::erase(calls, call);
  return calls;
}

// Wing and Gong's depth-first search, over the orders that have run. Where it leaves them, it asks for more.
class WitnessSearch {
 public:
  WitnessSearch(const History& history, SerialOrders& orders, Pending pending)
      : history_(history), orders_(orders), pending_(pending) {}

  Ruling run() {
    while (true) {
      wanted_.clear();
      const Node* node = follow(&orders_.start(), history_.prefix(), history_.ended());
      if (node != nullptr && visit(*node, history_.ended())) return Ruling::Fine;
      if (wanted_.empty()) return undecided_ ? Ruling::Undecided : Ruling::WrongResults;
      if (orders_.runs().size() > kMostWitnessOrders) return Ruling::Undecided;
      orders_.run(wanted_);
    }
  }

 private:
  using Node = SerialOrders::Node;

  // Null if no order has come here yet. `left` is what the order must go on with.
  const Node* after(const Node& node, uint32_t call, const Sequence& left) {
    if (const auto known = node.next.find(call); known != node.next.end()) {
      undecided_ |= known->second.undecided;
      return &known->second;
    }
    Sequence order = order_;
    if (history_.is_concurrent(call)) order.push_back(call);
    order = orders_.completed(history_.extended(std::move(order), without(left, call)));
    if (orders_.runs().contains(order)) {
      undecided_ = true;
    } else {
      wanted_.push_back(std::move(order));
    }
    return nullptr;
  }

  const Node* take(const Node& node, uint32_t call, const Sequence& left) {
    const Node* next = after(node, call, left);
    const auto fits = [&](const CallResult& result) { return history_.matches(call, result); };
    return next != nullptr && std::ranges::any_of(next->results, fits) ? next : nullptr;
  }

  const Node* follow(const Node* node, const Sequence& calls, const Sequence& left) {
    for (const uint32_t call : calls) {
      if (node != nullptr) node = take(*node, call, left);
    }
    return node;
  }

  bool visit(const Node& node, const Sequence& left) {
    if (left.empty()) return finish(node);
    for (const uint32_t call : left) {
      if (wanted_.size() * orders_.schedules_of_each() >= kExecutionsPerRequest) return false;
      const Node* next = history_.is_ready(call, left) ? take(node, call, left) : nullptr;
      if (next == nullptr) continue;
      order_.push_back(call);
      const bool found = visit(*next, without(left, call));
      order_.pop_back();
      if (found) return true;
    }
    return false;
  }

  bool finish(const Node& node) {
    const Node* last = follow(&node, history_.suffix(), {});
    if (last == nullptr) return false;
    if (pending_ == Pending::Ignored) return true;
    const bool each_blocks = std::ranges::all_of(history_.pending(), [&](uint32_t call) {
      const Node* alone = after(*last, call, {});
      return alone != nullptr && alone->always_blocks();
    });
    return each_blocks && (history_.pending().size() < 2 || block_together());
  }

  // Line-Up stops short of this, and so accepts a barrier at which every party is stuck.
  bool block_together() {
    Sequence pending = history_.pending();
    for (size_t turn = 0; turn < pending.size(); ++turn) {
      Sequence order = order_;
      order.insert(order.end(), pending.begin(), pending.end());
      for (const Outcome& serial : orders_.outcomes_of(order)) {
        if (std::ranges::none_of(pending, [&](uint32_t call) { return has_ended(serial.calls[call]); }))
          return true;
      }
      std::ranges::rotate(pending, pending.begin() + 1);
    }
    return false;
  }

  const History& history_;
  SerialOrders& orders_;
  Pending pending_;
  Sequence order_;
  std::vector<Sequence> wanted_;
  bool undecided_ = false;
};

void list_orders(const History& history, Sequence& order, const Sequence& left,
                 std::vector<Sequence>& orders) {
  if (left.empty()) orders.push_back(order);
  for (const uint32_t call : left) {
    if (orders.size() > kMostMeetingOrders) return;
    if (!history.is_ready(call, left)) continue;
    order.push_back(call);
    list_orders(history, order, without(left, call), orders);
    order.pop_back();
  }
}

bool runs_alike(const History& history, const Outcome& serial) {
  if (serial.ending != (history.pending().empty() ? Ending::Completed : Ending::Blocked)) return false;
  const auto matches = [&](uint32_t call) { return history.matches(call, serial.calls[call]); };
  const auto stays = [&](uint32_t call) { return serial.calls[call].status == CallStatus::Unfinished; };
  return std::ranges::all_of(history.prefix(), matches) && std::ranges::all_of(history.ended(), matches) &&
         std::ranges::all_of(history.suffix(), matches) && std::ranges::all_of(history.pending(), stays);
}

// A call that waited in a serial order ran concurrently with later ones, so the order proves nothing about
// it. Make it after them instead. If it then waits too, or the one that woke it does, they complete only by
// meeting. Otherwise it must be able to give the same result without waiting.
bool wait_is_allowed(const History& history, SerialOrders& orders, const Sequence& order,
                     const Outcome& serial, uint32_t waiter) {
  const CallResult& result = serial.calls[waiter];
  Sequence delayed;
  for (const uint32_t call : order) {
    const bool follows = history.on_one_thread(call, waiter) && call >= waiter;
    if (!follows && serial.calls[call].begin < result.end) delayed.push_back(call);
  }
  const uint32_t waker = delayed.empty() || !has_ended(result) ? waiter : delayed.back();
  delayed.push_back(waiter);
  for (const Outcome& outcome : orders.outcomes_of(delayed)) {
    if (waited(outcome.calls[waiter]) || waited(outcome.calls[waker])) return true;
  }
  return has_ended(result) && std::ranges::any_of(orders.runs(), [&](const auto& run) {
           return std::ranges::any_of(run.second, [&](const Outcome& outcome) {
             return !outcome.calls[waiter].was_stuck && history.matches(waiter, outcome.calls[waiter]);
           });
         });
}

}  // namespace

History::History(const Outcome& outcome, const TestRules& rules, const Layout& layout)
    : outcome_(outcome), rules_(rules), thread_of_(outcome.calls.size(), -1) {
  for (size_t thread = 0; thread < layout.size(); ++thread) {
    for (const uint32_t index : layout[thread]) thread_of_[index] = static_cast<int>(thread);
  }
  const size_t first_of_suffix = outcome.calls.size() - rules.scenario.suffix.size();
  // There is a History for every distinct outcome, so it is worth not growing these.
  for (auto* list : {&begins_, &ends_, &prefix_, &ended_, &suffix_}) list->reserve(outcome.calls.size());
  for (uint32_t index = 0; index < outcome.calls.size(); ++index) {
    const CallResult& result = call(index);
    const bool timed = result.status != CallStatus::Skipped;
    begins_.push_back(timed ? result.begin : 0);
    ends_.push_back(timed ? result.end : UINT32_MAX);
    if (result.status == CallStatus::Unfinished) pending_.push_back(index);
    if (!has_ended(result)) continue;
    if (index < rules.scenario.prefix.size()) prefix_.push_back(index);
    if (is_concurrent(index)) ended_.push_back(index);
    if (index >= first_of_suffix) suffix_.push_back(index);
  }
  std::ranges::sort(ended_, {}, [&](uint32_t index) { return std::pair(ends_[index], index); });
  if (rules.quiescent) widen_to_quiescence();
}

// Lets each call last until the next moment at which none runs.
void History::widen_to_quiescence() {
  for (const uint32_t index : ended_) {
    for (bool grew = true; grew;) {
      grew = false;
      for (uint32_t other = 0; other < ends_.size(); ++other) {
        if (call(other).status == CallStatus::NotMade || call(other).status == CallStatus::Skipped) continue;
        if (call(other).begin > ends_[index] || call(other).end <= ends_[index]) continue;
        ends_[index] = call(other).end;
        grew = true;
      }
    }
  }
}

bool History::matches(uint32_t index, const CallResult& serial) const {
  return results_match(rules_, index, call(index), serial);
}

bool History::precedes(uint32_t one, uint32_t other) const {
  if (on_one_thread(one, other)) return one < other;
  return ends_[one] < begins_[other] || rules_.waits.contains({other, one});
}

bool History::is_ready(uint32_t index, const Sequence& left) const {
  return std::ranges::none_of(left, [&](uint32_t other) { return precedes(other, index); });
}

Sequence History::extended(Sequence order, Sequence left) const {
  while (!left.empty()) {
    auto next = std::ranges::find_if(left, [&](uint32_t index) { return is_ready(index, left); });
    if (next == left.end()) next = std::ranges::min_element(left);
    order.push_back(*next);
    left.erase(next);
  }
  return order;
}

Ruling find_witness(const History& history, SerialOrders& orders, Pending pending) {
  return WitnessSearch(history, orders, pending).run();
}

Ruling find_meeting(const History& history, SerialOrders& orders) {
  Sequence made = history.ended();
  // One of the suffix is part of no order, and may block after a meeting as after any other calls.
  std::ranges::copy_if(history.pending(), std::back_inserter(made),
                       [&](uint32_t call) { return history.is_concurrent(call); });
  std::vector<Sequence> candidates;
  Sequence start;
  list_orders(history, start, made, candidates);
  orders.run(candidates);
  for (const Sequence& order : candidates) {
    for (const Outcome& serial : orders.outcomes_of(order)) {
      if (!runs_alike(history, serial)) continue;
      const auto waits = [&](uint32_t call) { return waited(serial.calls[call]); };
      const auto allowed = [&](uint32_t call) {
        return !waits(call) || wait_is_allowed(history, orders, order, serial, call);
      };
      if (std::ranges::any_of(order, waits) && std::ranges::all_of(order, allowed)) return Ruling::Fine;
    }
  }
  return candidates.size() > kMostMeetingOrders ? Ruling::Undecided : Ruling::WrongResults;
}

}  // namespace heddle
