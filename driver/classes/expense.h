// Which sizes make a call far more expensive than the others, such as an exponent or a count of slots. A
// fault rarely needs them, and a few such tests would use up the budget of thousands of small ones.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "classes/prefix_tree.h"

namespace heddle {

class Expense {
 public:
  explicit Expense(const ClassModel& model) : model_(model) {}

  void learn(const std::vector<Probe>& probes) {
    for (const Probe& probe : probes) {
      if (works_.size() < kSample) works_.insert(std::ranges::upper_bound(works_, probe.work), probe.work);
    }
    for (const Probe& probe : probes) {
      if (probe.work <= kExpensiveFactor * works_[works_.size() / 2]) continue;
      for_each_size(probe.call, [&](Place place, int64_t size) {
        int64_t& from = expensive_from_.try_emplace(place, size).first->second;
        from = std::min(from, size);
      });
    }
  }

  bool is_expensive(const Step& call) const {
    bool expensive = false;
    for_each_size(call, [&](Place place, int64_t size) {
      const auto known = expensive_from_.find(place);
      expensive |= known != expensive_from_.end() && size >= known->second;
    });
    return expensive;
  }

 private:
  using Place = std::pair<uint32_t, size_t>;  // An operation and one of its parameters.

  static constexpr size_t kSample = 128;
  static constexpr uint64_t kExpensiveFactor = 4;
  static constexpr int64_t kAlwaysTried = 3;

  void for_each_size(const Step& call, auto visit) const {
    const std::vector<Parameter>& parameters = model_.operations[call.operation].parameters;
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const Type& type = parameters[index].type;
      const bool is_size = type.purpose == Purpose::Amount || type.purpose == Purpose::Capacity;
      if (type.kind == TypeKind::Integer && is_size && call.arguments[index].number > kAlwaysTried) {
        visit(Place(call.operation, index), call.arguments[index].number);
      }
    }
  }

  const ClassModel& model_;
  std::vector<uint64_t> works_;  // Of the first probes, sorted.
  std::map<Place, int64_t> expensive_from_;
};

}  // namespace heddle
