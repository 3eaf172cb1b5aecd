// Every result of a litmus test on x86-TSO (Owens, Sarkar and Sewell, TPHOLs 2009), with the usual
// compilation: a seq_cst store or fence and every update empty the thread's store buffer.
#pragma once

#include <set>

#include "cxx_axioms.h"

namespace heddle {

class StoreBuffers {
 public:
  explicit StoreBuffers(const Litmus& litmus) : litmus_(litmus) {
    State start = {LitmusResult(litmus.size()), LitmusResult(litmus.size())};
    start.result.emplace_back(kLitmusLocations, 'A');
    visit(start);
  }

  const std::set<LitmusResult>& results() const { return results_; }

 private:
  struct State {
    LitmusResult result;               // The final values are the memory.
    std::vector<std::string> buffers;  // Locations and values in turn, oldest first.

    auto operator<=>(const State&) const = default;
  };

  static void flush_one(State& state, size_t thread) {
    std::string& buffer = state.buffers[thread];
    state.result.back()[buffer[0]] = buffer[1];
    buffer.erase(0, 2);
  }

  static void perform(State& state, size_t thread, const LitmusOperation& operation) {
    using enum LitmusOperation::Kind;
    std::string& buffer = state.buffers[thread];
    const auto value = static_cast<char>('A' + operation.value);
    if (operation.kind == Store) buffer += {static_cast<char>(operation.location), value};
    const bool updates = operation.kind == Exchange || operation.kind == CompareExchange;
    const bool is_sequential = static_cast<std::memory_order>(operation.order) == std::memory_order_seq_cst;
    while (!buffer.empty() && (updates || (is_sequential && operation.kind != Load)))
      flush_one(state, thread);

    char& memory = state.result.back()[operation.location];
    const size_t own = buffer.rfind(static_cast<char>(operation.location));
    const char seen = own == std::string::npos ? memory : buffer[own + 1];
    state.result[thread] += updates || operation.kind == Load ? seen : 'A';
    if (operation.kind == Exchange || (updates && seen == 'A' + operation.expected)) memory = value;
  }

  void visit(const State& state) {
    if (!seen_.insert(state).second) return;
    bool is_final = true;
    for (size_t thread = 0; thread < litmus_.size(); ++thread) {
      const size_t made = state.result[thread].size();
      for (const bool flushes : {false, true}) {
        if (flushes ? state.buffers[thread].empty() : made == litmus_[thread].size()) continue;
        State next = state;
        flushes ? flush_one(next, thread) : perform(next, thread, litmus_[thread][made]);
        visit(next);
        is_final = false;
      }
    }
    if (is_final) results_.insert(state.result);
  }

  const Litmus& litmus_;
  std::set<State> seen_;
  std::set<LitmusResult> results_;
};

}  // namespace heddle
