// A test as a small typed program, after syzkaller's.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "scenario/model.h"

namespace heddle {

// No edit changes the id of a step.
using StepId = uint32_t;
inline constexpr StepId kNoStep = 0;

struct Step;

// Means something only beside its Type. A template, since a Step is made of values too.
template <class Nested>
struct BasicValue {
  int64_t number =
      0;  // Bool, Integer, Character: the value. Built: the form. Resource: the step that makes it.
  double real = 0;
  std::string text = {};
  std::vector<BasicValue> parts = {};
  std::vector<Nested> steps = {};  // They have no ids, and wait for nothing.
  int64_t stride = 0;              // Integer, in the body of a Loop: what each round adds.

  bool operator==(const BasicValue&) const = default;
};

using Value = BasicValue<Step>;

struct Step {
  uint32_t operation = 0;  // Index into ClassModel::operations.
  StepId receiver = kNoStep;
  std::vector<Value> arguments = {};
  StepId id = kNoStep;  // Until it is part of a scenario.
  // Steps of other threads that must have ended. It also waits for those that make what it uses.
  std::vector<StepId> after = {};

  bool operator==(const Step&) const = default;
};

// The main thread makes the prefix and the suffix. Then it ends what is left: see teardown.h.
// Calls are indexed as Outcome::calls is: the prefix, each thread, the suffix and the teardown.
struct Scenario {
  std::vector<Step> prefix = {};
  std::vector<std::vector<Step>> threads = {};
  std::vector<Step> suffix = {};  // Observations.

  size_t first_call_of(size_t thread) const;  // With threads.size(): the first of the suffix.
  size_t concurrent_calls() const { return first_call_of(threads.size()) - prefix.size(); }
  StepId next_id() const;
  // Gives the step a new id, and returns that. `part` is one of this scenario's.
  StepId append(std::vector<Step>& part, Step step);

  bool operator==(const Scenario&) const = default;
};

// In the order of their indices.
void for_each_part(auto& scenario, const auto& visit) {
  visit(scenario.prefix);
  for (auto& thread : scenario.threads) visit(thread);
  visit(scenario.suffix);
}

void for_each_step(auto& scenario, const auto& visit) {
  for_each_part(scenario, [&](auto& part) {
    for (auto& step : part) visit(step);
  });
}

// Those of the prefix and the threads, without the constructors of the prefix.
size_t count_calls(const ClassModel& model, const Scenario& scenario);
// How many objects of the class it makes.
size_t count_objects(const ClassModel& model, const Scenario& scenario);

// One use of what an earlier step has made.
struct Reference {
  ResourceId resource;
  StepId maker;
  HandleUse use;
};

// The receiver's, the arguments' and those of a callback's steps.
void for_each_reference(const ClassModel& model, const Step& step,
                        const std::function<void(const Reference&)>& visit);
// Replaces the maker of each.
void rebind(const ClassModel& model, Step& step, const std::function<StepId(const Reference&)>& replacement);

// Visits the arguments and their parts.
void for_each_value(const ClassModel& model, const Step& step,
                    const std::function<void(const Type&, const Value&)>& visit);
bool passes_form(const ClassModel& model, const Step& step, Form::Role role);
// With a callback that makes calls, or throws.
inline bool calls_back(const ClassModel& model, const Step& step) {
  return passes_form(model, step, Form::Role::Calling) || passes_form(model, step, Form::Role::Throwing);
}

}  // namespace heddle
