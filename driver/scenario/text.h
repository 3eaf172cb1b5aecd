// Scenarios as text: for people to read, as people type them, and for files to keep.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

std::string object_name(uint32_t object);  // a, b, c...

// `a.deposit(10)`. For a constructor, `Account a("x")`, named by Call::object.
std::string describe(const ClassModel& model, const Call& call);
// One for each of all_calls, with handles named: `h1 = a.acquire()`, `a.release(h1)`.
std::vector<std::string> describe_calls(const ClassModel& model, const Scenario& scenario);
// On one line, in the syntax of --scenario, without the suffix.
std::string describe(const ClassModel& model, const Scenario& scenario);

// Reads --scenario: `put(1) | get() | put(2); get()` is the prefix, then each thread. A call may name its
// object
// (`b.put(1)`), and the prefix may construct them (`Queue a(4)`). Throws Error.
struct ParsedScenario {
  Scenario scenario;  // Without a suffix.
  // Objects that the text did not construct. Each has the first plain constructor call, which may not work.
  std::vector<uint32_t> unconstructed;
};
ParsedScenario parse_scenario(const ClassModel& model, std::string_view text);

// One line for each call. It names operations by signature, so it outlives a rebuild or a change of the
// class.
std::string store_scenario(const ClassModel& model, const Scenario& scenario);
// Throws Error if the text is damaged, or names what this model lacks.
Scenario load_scenario(const ClassModel& model, std::string_view stored);

}  // namespace heddle
