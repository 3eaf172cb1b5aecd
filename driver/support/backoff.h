// For expensive work that keeps coming to nothing: it is done ever less often, but never given up.
#pragma once

#include <cstdint>

namespace heddle {

class Backoff {
 public:
  // Ask once for each occasion. After the first few failures, each doubles the occasions that are passed
  // over.
  bool is_due() {
    if (to_pass_ == 0) return true;
    --to_pass_;
    return false;
  }

  void fail() {
    if (++failures_ >= kFreeFailures) to_pass_ = uint64_t{1} << (failures_ - kFreeFailures);
  }

  uint32_t failures() const { return failures_; }

 private:
  static constexpr uint32_t kFreeFailures = 3;

  uint32_t failures_ = 0;
  uint64_t to_pass_ = 0;
};

}  // namespace heddle
