// Which writes can reach which reads, and in which orders they have been seen to run.
//
// After Snowboard (Gong, Altınbüken, Fonseca and Maniatis, SOSP 2021): calls that each run alone from one
// state show the potential communications, and those that the fewest states have are tested first. Here one
// is a pair of sites, whatever the values; and those go before all others that no lock could be guarding.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "classes/pair_queue.h"

namespace heddle {

struct SeenOrder {
  SiteId write;
  SiteId read;
  bool is_write_first;

  auto operator<=>(const SeenOrder&) const = default;
};

// Between the calls of a scenario's threads.
std::vector<SeenOrder> orders_in(const Trace& trace);

// What a test of two calls is steered to. The first thread reads, and the second writes.
struct Aim {
  Footprint::Access read;
  Footprint::Access write;
  ThreadId first_thread;
};

struct AimedPair {
  CallPair calls;
  Aim aim;
};

class Communications {
 public:
  enum class Urgency : uint8_t { Unguarded, Untried, Retry };

  void add(PrefixTree::StateId state, const Survey& survey, const ProbeCommunication& found);
  void learn(const std::vector<SeenOrder>& orders);

  // Of the next pair. None if there is none.
  std::optional<Urgency> urgency() const;
  // None if its two calls have had their share of tests in that state.
  std::optional<AimedPair> pop();

  size_t size() const { return entries_.size(); }
  size_t seen_both_ways() const;

 private:
  using Turn = std::tuple<Urgency, uint32_t, uint32_t, uint32_t>;  // Then tries, rarity and the index.

  struct Entry {
    bool has_write_first = false;
    bool has_read_first = false;
    bool was_tried_unguarded = false;
    uint32_t tries = 0;
    uint32_t sightings = 0;
    PrefixTree::StateId tried_in = 0;
    std::optional<AimedPair> waiting;
    Turn turn;  // If one is waiting.

    bool is_done() const { return has_write_first && has_read_first; }
  };

  void enqueue(uint32_t index, Urgency urgency);

  llvm::DenseMap<std::pair<SiteId, SiteId>, uint32_t> indices_;  // By write and read.
  std::vector<Entry> entries_;
  std::set<Turn> queue_;
  std::map<std::array<uint32_t, 4>, uint32_t> tests_;  // By urgency, state and the two operations.
};

}  // namespace heddle
