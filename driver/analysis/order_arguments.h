// The memory orders that a program's source spells out, and a patch that changes them.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explore/site_table.h"
#include "heddle/abi/orders.h"

namespace heddle {

struct OrderArgument {
  size_t offset;  // In the file, of the part that tells the orders apart: "relaxed" or "RELAXED".
  MemoryOrder order;
};

// The orders that are arguments of the call which starts at `offset`, not those of the calls within it.
std::vector<OrderArgument> order_arguments_at(std::string_view source, size_t offset);

struct Orders {
  MemoryOrder order;
  MemoryOrder failure;  // Counts for a compare-exchange.

  bool operator==(const Orders&) const = default;
};

// A call that names one order, or the two of a compare-exchange.
struct OrderedCall {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  SiteKind kind = SiteKind::Fence;
  std::vector<OrderArgument> arguments;
  std::vector<SiteId> sites;  // Every copy that inlining and templates have made of it.

  // With `order` for the first argument, and `failure` if there is a second.
  Orders with(MemoryOrder order, MemoryOrder failure) const;
  Orders written() const { return with(arguments.front().order, arguments.back().order); }
};

class OrderedCalls {
 public:
  explicit OrderedCalls(const SiteTable& sites) : sites_(sites) {}

  // Adds the calls of this execution whose orders could be stronger. False if there is no new one.
  bool add(const Trace& trace);
  const std::vector<OrderedCall>& calls() const { return calls_; }

  struct Patch {
    std::string text;    // A unified diff, for `patch -p1`.
    std::string folder;  // Where its paths start. Empty for the working directory.
  };
  // `orders` has an element for each call.
  Patch patch(const std::vector<Orders>& orders) const;

 private:
  const std::string& source_of(const std::string& file);
  std::optional<OrderedCall> call_of(const Event& event);

  const SiteTable& sites_;
  std::map<std::string, std::string> sources_;
  std::vector<bool> is_seen_ = std::vector<bool>(sites_.size() + 1);  // By site.
  std::vector<OrderedCall> calls_;
};

}  // namespace heddle
