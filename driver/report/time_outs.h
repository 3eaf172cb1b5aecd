// The failures that are set aside because a time-out fired early, and what the summary says of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/search_options.h"
#include "heddle/abi/protocol.h"

namespace heddle {

class SetAside {
 public:
  explicit SetAside(const SearchOptions& options) : options_(options) {}

  // Returns whether it is one.
  bool add(const Outcome& outcome);
  uint64_t executions() const { return executions_; }
  // Empty if there are none.
  std::string note() const;

 private:
  const SearchOptions& options_;
  uint64_t executions_ = 0;
};

// That, and what the options have ruled out.
std::vector<std::string> time_out_notes(const SetAside& set_aside, const SearchOptions& options);

}  // namespace heddle
