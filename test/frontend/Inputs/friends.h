// Friends that lock two objects. With -DFAULT, they do so in the order of their arguments.
#pragma once

#include <mutex>
#include <ostream>

template <class Amount>
class Purse {
 public:
  Amount amount() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return amount_;
  }

  friend void pour(Purse& from, Purse& to) {
    if (&from == &to) return;
#ifdef FAULT
    std::lock_guard<std::mutex> first(from.mutex_);
    std::lock_guard<std::mutex> second(to.mutex_);
#else
    std::scoped_lock lock(from.mutex_, to.mutex_);
#endif
    to.amount_ += from.amount_;
    from.amount_ = 0;
  }
  friend bool operator==(const Purse& one, const Purse& other) {
    if (&one == &other) return true;
    std::scoped_lock lock(one.mutex_, other.mutex_);
    return one.amount_ == other.amount_;
  }
  friend std::ostream& operator<<(std::ostream& out, const Purse& purse) {
    std::lock_guard<std::mutex> lock(purse.mutex_);
    return out << purse.amount_;
  }
  template <class Other>
  friend void fill(Purse<Other>& purse, Other more);
  friend void refill_in_place(Purse* purse) { purse->amount_ = 1; }

 private:
  mutable std::mutex mutex_;
  Amount amount_ = 1;
};

template <class Other>
void fill(Purse<Other>& purse, Other more) {
  std::lock_guard<std::mutex> lock(purse.mutex_);
  purse.amount_ += more;
}
