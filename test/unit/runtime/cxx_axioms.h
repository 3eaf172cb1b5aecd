// Whether C++20 allows a result of a litmus test, straight from [intro.races], [atomics.order] and
// [atomics.fences]. It shares nothing with the runtime.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "Inputs/litmus.h"

namespace heddle {

using Litmus = std::vector<std::vector<LitmusOperation>>;
// For each thread a letter for each operation, and last a letter for the final value of each location.
using LitmusResult = std::vector<std::string>;

class CxxAxioms {
 public:
  CxxAxioms(const Litmus& litmus, const LitmusResult& result) : finals_(result.back()) {
    for (uint8_t location = 0; location < kLitmusLocations; ++location)
      events_.push_back({.thread = -1, .location = location, .written = 0});
    for (size_t thread = 0; thread < litmus.size(); ++thread) {
      for (size_t at = 0; at < litmus[thread].size(); ++at)
        add_event(static_cast<int>(thread), litmus[thread][at], result[thread][at] - 'A');
    }
  }

  bool hold() {
    for (Event& event : events_) {
      event.source = event.read < 0 ? -1 : writer_of(event.location, event.read);
      if (event.read >= 0 && event.source < 0) return false;
    }
    sequenced_ = relation([&](int one, int other) {
      return one < other && events_[other].thread >= 0 &&
             (events_[one].thread < 0 || events_[one].thread == events_[other].thread);
    });
    synchronises_ = relation([&](int one, int other) { return synchronises(one, other); });
    happens_ = closure(sequenced_ | synchronises_);
    return is_irreflexive(happens_) && order_stores(0, {});
  }

 private:
  struct Event {
    int thread;
    int location;  // -1 for a fence.
    std::memory_order order = std::memory_order_relaxed;
    int read = -1;
    int written = -1;
    int source = -1;
  };

  // For each event, those that it is related to.
  struct Relation {
    std::array<uint32_t, 32> rows = {};

    bool has(int one, int other) const { return (rows[one] >> other & 1) != 0; }
    Relation operator|(Relation other) const {
      for (size_t row = 0; row < rows.size(); ++row) other.rows[row] |= rows[row];
      return other;
    }
  };

  void add_event(int thread, const LitmusOperation& operation, int seen) {
    using enum LitmusOperation::Kind;
    const bool fails = operation.kind == CompareExchange && seen != operation.expected;
    const bool writes = operation.kind != Load && operation.kind != Fence && !fails;
    events_.push_back({.thread = thread,
                       .location = operation.kind == Fence ? -1 : operation.location,
                       .order = static_cast<std::memory_order>(fails ? operation.failure : operation.order),
                       .read = operation.kind == Store || operation.kind == Fence ? -1 : seen,
                       .written = writes ? operation.value : -1});
  }

  int size() const { return static_cast<int>(events_.size()); }
  bool is_fence(int event) const { return events_[event].location < 0; }
  bool is_sequential(int event) const { return events_[event].order == std::memory_order_seq_cst; }

  int writer_of(int location, int value) const {
    for (int event = 0; event < size(); ++event) {
      if (events_[event].location == location && events_[event].written == value) return event;
    }
    return -1;
  }

  Relation relation(const auto& holds) const {
    Relation result;
    for (int one = 0; one < size(); ++one) {
      for (int other = 0; other < size(); ++other) result.rows[one] |= holds(one, other) ? 1U << other : 0;
    }
    return result;
  }

  Relation then(const Relation& first, const Relation& second) const {
    Relation result;
    for (int one = 0; one < size(); ++one) {
      for (int middle = 0; middle < size(); ++middle)
        result.rows[one] |= first.has(one, middle) ? second.rows[middle] : 0;
    }
    return result;
  }

  Relation closure(Relation result) const {
    for (int middle = 0; middle < size(); ++middle) {
      for (int one = 0; one < size(); ++one)
        result.rows[one] |= result.has(one, middle) ? result.rows[middle] : 0;
    }
    return result;
  }

  bool is_irreflexive(const Relation& related) const {
    for (int event = 0; event < size(); ++event) {
      if (related.has(event, event)) return false;
    }
    return true;
  }

  // A load at or before `acquire` reads from the release sequence of a store at or after `release`.
  bool synchronises(int release, int acquire) const {
    const std::memory_order first = events_[release].order;
    const std::memory_order second = events_[acquire].order;
    if (first < std::memory_order_release || second == std::memory_order_relaxed ||
        second == std::memory_order_release)
      return false;
    for (int load = 0; load < size(); ++load) {
      if (load != acquire && !(is_fence(acquire) && sequenced_.has(load, acquire))) continue;
      int store = events_[load].source;
      for (int hops = 0; store >= 0 && hops < size(); ++hops, store = events_[store].source) {
        if (store == release || (is_fence(release) && sequenced_.has(release, store))) return true;
      }
    }
    return false;
  }

  // Tries every modification order of this location and the later ones.
  bool order_stores(int location, const Relation& coherence) const {
    if (location == kLitmusLocations) return has_total_order(coherence);
    std::vector<int> stores = {location};
    return extend(location, stores, coherence);
  }

  bool extend(int location, std::vector<int>& stores, const Relation& coherence) const {
    std::vector<int> left;
    for (int event = 0; event < size(); ++event) {
      if (events_[event].location == location && events_[event].written >= 0 &&
          std::ranges::count(stores, event) == 0)
        left.push_back(event);
    }
    if (left.empty()) {
      const Relation ordered = coherence_of(location, stores);
      return events_[stores.back()].written == finals_[location] - 'A' &&
             is_irreflexive(then(happens_, ordered)) && order_stores(location + 1, coherence | ordered);
    }
    return std::ranges::any_of(left, [&](int next) {
      // An update reads the store just before it.
      if (events_[next].source >= 0 && events_[next].source != stores.back()) return false;
      if (std::ranges::any_of(left, [&](int other) { return happens_.has(other, next); })) return false;
      stores.push_back(next);
      const bool found = extend(location, stores, coherence);
      stores.pop_back();
      return found;
    });
  }

  // "Coherence-ordered before": a load lies between the store that it reads and the next.
  Relation coherence_of(int location, const std::vector<int>& stores) const {
    std::vector<ptrdiff_t> places(events_.size(), -1);
    for (int event = 0; event < size(); ++event) {
      const bool writes = events_[event].written >= 0;
      if (events_[event].location == location)
        places[event] =
            (2 * (std::ranges::find(stores, writes ? event : events_[event].source) - stores.begin())) +
            (writes ? 0 : 1);
    }
    return relation([&](int one, int other) { return places[one] >= 0 && places[one] < places[other]; });
  }

  bool has_total_order(const Relation& coherence) const {
    const auto among_sequential = [&](const Relation& related) {
      return relation([&](int one, int other) {
        return is_sequential(one) && is_sequential(other) && related.has(one, other);
      });
    };
    const Relation strongly =
        closure(sequenced_ | among_sequential(synchronises_) | then(then(sequenced_, happens_), sequenced_));
    const Relation before =
        relation([&](int one, int other) { return is_fence(one) ? happens_.has(one, other) : one == other; });
    const Relation after = relation(
        [&](int one, int other) { return is_fence(other) ? happens_.has(one, other) : one == other; });
    return is_irreflexive(closure(among_sequential(strongly | then(then(before, coherence), after))));
  }

  std::string finals_;
  std::vector<Event> events_;
  Relation sequenced_;
  Relation synchronises_;
  Relation happens_;
};

}  // namespace heddle
