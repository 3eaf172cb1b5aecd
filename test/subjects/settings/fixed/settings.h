#pragma once

#include <map>
#include <mutex>
#include <string>

class Settings {
 public:
  void set(const std::string& key, int value) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (key != "profile.reset") {
      values_[key] = value;
      return;
    }
    values_.clear();
    values_["volume"] = 5;
  }

  int get(const std::string& key) const {
    std::lock_guard<std::mutex> lock(mutex_);
    const auto found = values_.find(key);
    return found == values_.end() ? -1 : found->second;
  }

  std::size_t size() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return values_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, int> values_{{"volume", 5}};
};
