#include "scenario/loops.h"

#include <algorithm>
#include <set>
#include <span>

#include "scenario/teardown.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kLongestBody = 4;
constexpr size_t kFewestRounds = 3;
constexpr size_t kFewestCalls = 4;
constexpr int64_t kLargestCounter = int64_t{1} << 30;  // The loop counts in an int.

bool is_small(int64_t number) { return number > -kLargestCounter && number < kLargestCounter; }

void take_strides(const Type& type, Value& first, const Value& second) {
  if (type.kind == TypeKind::Integer && is_small(first.number) && is_small(second.number))
    first.stride = second.number - first.number;
  if (type.kind != TypeKind::Built || first.number != second.number) return;
  for (size_t i = 0; i < first.parts.size(); ++i)
    take_strides(type.forms[first.number].parts[i], first.parts[i], second.parts[i]);
}

bool is_round(const Value& first, const Value& later, int64_t round) {
  const auto alike = [round](const Value& one, const Value& other) { return is_round(one, other, round); };
  return first.number + (round * first.stride) == later.number &&
         (first.stride == 0 || is_small(later.number)) && first.real == later.real &&
         first.text == later.text && first.steps == later.steps &&
         std::ranges::equal(first.parts, later.parts, alike);
}

class LoopFinder {
 public:
  LoopFinder(const ClassModel& model, const std::vector<Step>& calls) : model_(model), calls_(calls) {
    for (const Step& step : calls) {
      if (!step.after.empty() || model.operations[step.operation].kind == OperationKind::Constructor)
        alone_.insert(step.id);
      alone_.insert(step.after.begin(), step.after.end());
      for_each_reference(model, step, [&](const Reference& used) { alone_.insert(used.maker); });
    }
  }

  Loop longest_at(size_t first, size_t end) const {
    Loop best = {first, {calls_[first]}, 1};
    for (size_t length = 1; length <= kLongestBody && first + (kFewestRounds * length) <= end; ++length) {
      Loop loop = {first, body_at(first, length), 0};
      while (first + ((loop.rounds + 1) * length) <= end && has_next_round(loop)) ++loop.rounds;
      const size_t calls = loop.rounds * length;
      if (loop.rounds >= kFewestRounds && calls >= kFewestCalls && calls > best.rounds * best.body.size())
        best = std::move(loop);
    }
    return best;
  }

 private:
  std::vector<Step> body_at(size_t first, size_t length) const {
    std::vector<Step> body;
    for (size_t index = first; index < first + length; ++index) {
      Step& step = body.emplace_back(calls_[index]);
      const Step& next = calls_[index + length];
      if (step.operation != next.operation || step.arguments.size() != next.arguments.size()) continue;
      for (size_t i = 0; i < step.arguments.size(); ++i)
        take_strides(model_.operations[step.operation].parameters[i].type, step.arguments[i],
                     next.arguments[i]);
    }
    return body;
  }

  bool has_next_round(const Loop& loop) const {
    const auto alike = [&](const Value& one, const Value& other) {
      return is_round(one, other, static_cast<int64_t>(loop.rounds));
    };
    const auto round =
        std::span(calls_).subspan(loop.first + (loop.rounds * loop.body.size()), loop.body.size());
    return std::ranges::equal(loop.body, round, [&](const Step& one, const Step& other) {
      return one.operation == other.operation && one.receiver == other.receiver &&
             !alone_.contains(other.id) && std::ranges::equal(one.arguments, other.arguments, alike);
    });
  }

  const ClassModel& model_;
  const std::vector<Step>& calls_;
  std::set<StepId> alone_;
};

}  // namespace

std::string Loop::header() const { return concat("for (int i = 0; i < ", rounds, "; ++i)"); }

std::vector<Loop> loops_in(const ClassModel& model, const std::vector<Step>& calls, size_t begin,
                           size_t end) {
  const LoopFinder finder(model, calls);
  std::vector<Loop> loops;
  while (begin < end) {
    const Loop& loop = loops.emplace_back(finder.longest_at(begin, end));
    begin += loop.rounds * loop.body.size();
  }
  return loops;
}

size_t count_written_calls(const ClassModel& model, const Scenario& scenario) {
  const std::vector<Step> calls = all_calls(model, scenario);
  size_t count = count_calls(model, scenario);
  for (size_t part = 0; part <= scenario.threads.size(); ++part) {
    const size_t begin = part == 0 ? 0 : scenario.first_call_of(part - 1);
    for (const Loop& loop : loops_in(model, calls, begin, scenario.first_call_of(part)))
      count -= (loop.rounds - 1) * loop.body.size();
  }
  return count;
}

}  // namespace heddle
