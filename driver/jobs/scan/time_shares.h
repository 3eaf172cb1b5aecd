// Divides the search time of a scan among its classes.
#pragma once

#include <cstddef>

namespace heddle {

// Between the two a search goes on only while it reaches new code.
struct TimeShare {
  double at_least = 0;
  double at_most = 0;
};

class TimeShares {
 public:
  // `slots` searches run at a time, for `seconds` each in all.
  TimeShares(double seconds, size_t slots) : seconds_(seconds), left_(seconds * static_cast<double>(slots)) {}

  // For the first of `waiting` classes. All of it is set aside until `settle`. Empty if too little is left.
  TimeShare take(size_t waiting, bool is_last_round);
  void settle(TimeShare share, double used) { left_ += share.at_most - used; }
  double left() const { return left_; }

 private:
  double seconds_;
  double left_;
};

}  // namespace heddle
