#pragma once

#include <atomic>
#include <cassert>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

enum class Door { Front, Side, Back };

struct Dial {
  int turns;
  double angle;
};

class Badge {
 public:
  explicit Badge(std::string owner) : owner_(std::move(owner)) {}
  bool is(const std::string& owner) const { return owner_ == owner; }

 private:
  std::string owner_;
};

// Only a call with exactly the right arguments gets as far as the fault.
class Vault {
 public:
  explicit Vault(long code) : code_(code) {}

  void enter(long code, Door door, std::string_view word, std::optional<short> floor, Dial dial,
             const std::vector<int>& pins, std::shared_ptr<Badge> badge, const std::function<void()>& greet) {
    if (code_ != -90'210 || code != code_ || door != Door::Back || word != "open sesame") return;
    if (floor != -77 || dial.turns != 314 || dial.angle != 2.75) return;
    if (pins != std::vector{1234, 5678} || !badge || !badge->is("ali baba")) return;
    greet();
    if (inside_.load() > 0) return;
    assert(inside_.fetch_add(1) == 0);
    inside_.fetch_sub(1);
  }

 private:
  const long code_;
  std::atomic<int> inside_{0};
};
