// Decides what the workers do next in the search of a whole program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/search_options.h"
#include "explore/explorer.h"

namespace heddle {

using Responses = std::vector<std::optional<Response>>;

// Rounds start small, so that the first finding comes at once, and grow until their overhead does not matter.
class Rounds {
 public:
  Rounds(const Explorer& explorer, const SearchOptions& options);

  // The points and limits of the requests to come. They change only between rounds.
  Plan& base() { return base_; }

  std::vector<Request> next();
  // The answers to the last round. `complete` is false if an execution was cut off.
  void record(const Responses& responses, bool complete);

  // Forgets how far a systematic search has come.
  void start_tree();

  // A systematic search has nothing left, and no other strategy has anything to add.
  bool finished() const;
  bool exhaustive() const { return tree_finished() && tree_is_whole_; }

 private:
  // A line of requests, each carrying on from the one before.
  struct Part {
    std::string continuation;
    bool finished = false;
  };

  bool tree_finished() const;
  bool is_turn_of_tree() const;
  uint64_t request_size() const;

  const Explorer& explorer_;
  const SearchOptions& options_;
  Plan base_;
  std::vector<Part> sampling_parts_;
  std::vector<Part> tree_parts_;
  bool tree_is_whole_ = true;
  bool in_tree_ = false;
  std::vector<size_t> parts_of_round_;

  uint64_t requests_ = 0;
  uint64_t size_ = 1;
  uint64_t executions_ = 0;
  uint64_t tree_executions_ = 0;
  uint64_t steps_ = 0;
  uint64_t work_ = 0;  // In events.
};

}  // namespace heddle
