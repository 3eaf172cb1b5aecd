// Scenarios as text for people to read. parser.h reads it back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenario/scenario.h"

namespace heddle {

std::string object_name(uint32_t object);  // a, b, c...

// The names of what the calls make: a, b... for objects, and h1, h2... for the handles that are used.
std::map<StepId, std::string> names_in(const ClassModel& model, const std::vector<Step>& calls);

// On its own: `a.deposit(10)`, `Account a("x")`, `a.release(h1)`.
std::string describe(const ClassModel& model, const Step& step);
// A step of the operation that is not quite the plainest.
std::string describe_example(const ClassModel& model, uint32_t operation);
// One for each of all_calls: `h1 = a.acquire()`, `a.release(h1)`.
std::vector<std::string> describe_calls(const ClassModel& model, const Scenario& scenario);
// The statements of the prefix, with loops.
std::vector<std::string> describe_prefix(const ClassModel& model, const Scenario& scenario);

enum class Suffix : uint8_t { LeftOut, Shown };

// On one line, in the syntax of --scenario.
std::string describe(const ClassModel& model, const Scenario& scenario, Suffix suffix = Suffix::LeftOut);

}  // namespace heddle
