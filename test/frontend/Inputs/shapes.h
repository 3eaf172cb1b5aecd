// Correct classes with parameters and results of many shapes.
#pragma once

#include <array>
#include <chrono>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_set>
#include <variant>
#include <vector>

namespace shapes {

enum class Colour { Red, Green, Count };

struct Point {
  int x;
  std::string label;
};

class Badge {
 public:
  explicit Badge(int rank, bool gold = false) : rank_(rank), gold_(gold) {}
  int rank() const { return rank_; }
  bool gold() const { return gold_; }

 private:
  int rank_;
  bool gold_;
};

class Counted {
 public:
  long total() const {
    std::lock_guard lock(mutex_);
    return total_;
  }

 protected:
  long add(long amount) {
    std::lock_guard lock(mutex_);
    return total_ += amount;
  }

 private:
  mutable std::mutex mutex_;
  long total_ = 0;
};

class Values : public Counted {
 public:
  long paint(Colour colour, unsigned char shade = 2) { return add(static_cast<int>(colour) + shade); }
  long place(const Point& point) { return add(point.x); }
  long pin(std::unique_ptr<Badge> badge) { return add(badge ? badge->rank() : 0); }
  long name(std::string_view text, const char* more) { return add(text.size() + std::strlen(more)); }
  long bytes(const void* data, std::size_t size) {
    return add(size == 0 ? 0 : static_cast<const char*>(data)[size - 1]);
  }
  long all(const std::vector<int>& numbers, std::map<std::string, int> table) {
    return add(numbers.size() + table.size());
  }
  long some(std::span<const int> numbers) { return add(numbers.empty() ? 0 : numbers.back()); }
  long list(std::initializer_list<int> numbers) { return add(*numbers.begin()); }
  long maybe(std::optional<double> real, std::variant<int, std::string> either) {
    return add(real.has_value() + either.index());
  }
  long wait(std::chrono::milliseconds timeout) { return add(timeout.count()); }
  long operator+=(int amount) { return add(amount); }
  long overloaded(int) { return add(1); }
  long overloaded(long) { return add(2); }
  long overloaded(const std::string&) { return add(3); }
  long overloaded(std::string&&) { return add(4); }

  bool read(long& out) const { return (out = total()) > 0; }
  std::size_t fill(char* buffer, std::size_t size) const {
    std::memset(buffer, 'a' + total() % 2, size);
    return size;
  }
  Point point() const { return {static_cast<int>(total()), "a \"b\"\n"}; }
  Badge badge() const { return Badge(static_cast<int>(total())); }
  std::unordered_set<long> set() const { return {total(), -7, 100}; }
  std::tuple<Colour, double, std::optional<char>> tuple() const {
    return {Colour::Green, total() / 4.0, 'x'};
  }
  void refuse() { throw std::out_of_range("no"); }
  static int twice(int number) { return 2 * number; }
};

template <class T>
class Templates {
 public:
  template <class U>
  void push(U&& item) {
    std::lock_guard lock(mutex_);
    items_.push_back(std::forward<U>(item));
  }
  template <class... Arguments>
  void emplace(Arguments&&... arguments) {
    std::lock_guard lock(mutex_);
    items_.emplace_back(std::forward<Arguments>(arguments)...);
  }
  template <class Iterator>
  void append(Iterator first, Iterator last) {
    std::lock_guard lock(mutex_);
    items_.insert(items_.end(), first, last);
  }
  template <class Visitor>
  void for_each(Visitor visit) const {
    std::lock_guard lock(mutex_);
    for (const T& item : items_) visit(item);
  }
  template <class Rep, class Period>
  auto size_after(std::chrono::duration<Rep, Period>) const {
    std::lock_guard lock(mutex_);
    return items_.size();
  }
  template <class Number>
  Number size_as() const {
    std::lock_guard lock(mutex_);
    return static_cast<Number>(items_.size());
  }
  // These two do not compile for any T that is tested, and share the broken part.
  void flush_all() { flush(); }
  void flush_again() { flush(); }
  auto begin() { return items_.begin(); }
  void swap(Templates& other) { items_.swap(other.items_); }
  std::size_t unsafe_size() const { return items_.size(); }
  void undefined();
  void watch(int pid);

 private:
  void flush() { items_.front().flush(); }

  mutable std::mutex mutex_;
  std::vector<T> items_;
};

}  // namespace shapes
