#pragma once

#include <mutex>
#include <string>
#include <vector>

class Playlist {
 public:
  void add(const std::string& title) {
    std::lock_guard<std::mutex> lock(mutex_);
    titles_.push_back(title);
  }

  void drop_last() {
    std::lock_guard<std::mutex> lock(mutex_);
    if (!titles_.empty()) titles_.pop_back();
  }

  std::size_t size() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return titles_.size();
  }

  // Empty if there is none.
  std::string last() const {
    const std::size_t count = size();
    std::lock_guard<std::mutex> lock(mutex_);
    return count == 0 ? std::string() : titles_.at(count - 1);
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> titles_;
};
