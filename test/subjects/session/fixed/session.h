#pragma once

#include <memory>
#include <mutex>

class Session {
 public:
  void log_in(int user) {
    std::lock_guard<std::mutex> lock(mutex_);
    token_ = std::make_unique<Token>(Token{user, 0});
  }

  void log_out() {
    std::lock_guard<std::mutex> lock(mutex_);
    token_.reset();
  }

  bool active() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return token_ != nullptr;
  }

  // How often the token has been renewed, or 0 without one.
  int renew() {
    std::lock_guard<std::mutex> lock(mutex_);
    if (!token_) return 0;
    return ++token_->renewals;
  }

  int user() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return token_ ? token_->user : -1;
  }

 private:
  struct Token {
    int user;
    int renewals;
  };

  mutable std::mutex mutex_;
  std::unique_ptr<Token> token_;
};
