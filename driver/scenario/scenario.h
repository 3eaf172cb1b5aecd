// A generated test, as data.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "heddle/abi/protocol.h"
#include "scenario/model.h"

namespace heddle {

inline constexpr uint32_t kMaxObjects = 64;

// Means something only beside its Type.
struct Value {
  // Bool, Integer, Character: the value. Built: the form. Object: which. Handle: which of those that are at
  // hand when the call is made, newest first and modulo their number. Each is used once, so no edit of a
  // scenario can make it misuse one; a call that finds none is Skipped.
  int64_t number = 0;
  double real = 0;
  std::string text;
  std::vector<Value> parts;

  bool operator==(const Value&) const = default;
};

struct Call {
  uint32_t operation = 0;  // Index into ClassModel::operations.
  uint32_t object = 0;     // Index into Scenario::objects. Not used by a Constructor or a Static.
  std::vector<Value> arguments;

  bool operator==(const Call&) const = default;
};

// Calls are indexed as Outcome::calls is: objects, prefix, each thread, suffix, and then one destructor for
// each object, the last object first. The destructors are implied.
struct Scenario {
  std::vector<Call> objects;  // The constructor of each: a, b, c...
  std::vector<Call> prefix;
  std::vector<std::vector<Call>> threads;
  std::vector<Call> suffix;  // Observations.

  size_t call_count() const;                  // In the prefix and the threads.
  size_t first_call_of(size_t thread) const;  // With threads.size(): the first of the suffix.

  bool operator==(const Scenario&) const = default;
};

// Every call in the order of their indices, destructors included.
std::vector<Call> all_calls(const ClassModel& model, const Scenario& scenario);

// For each of all_calls and each of its arguments: the call whose result it is, or else kUnbound.
inline constexpr uint32_t kUnbound = UINT32_MAX;
std::vector<std::vector<uint32_t>> bind_handles(const ClassModel& model, const Scenario& scenario);

// Whether each call that needs a handle comes after one that makes it, and each object that is named exists.
bool is_complete(const ClassModel& model, const Scenario& scenario);

// Drops the objects that no call names, but never the only one, and renumbers the rest.
void drop_unused_objects(const ClassModel& model, Scenario& scenario);

enum class Target : uint8_t { Class, Reference };

EncodedScenario encode(const ClassModel& model, const Scenario& scenario, Target target = Target::Class);

}  // namespace heddle
