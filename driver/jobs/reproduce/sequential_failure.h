// A pasted failure that needs no concurrency. Other jobs take such a test for the caller's fault, so its
// finding and its replay are made here.
#pragma once

#include <memory>
#include <optional>

#include "classes/class_under_test.h"
#include "jobs/replayable.h"

namespace heddle {

// The scenario has one thread with one call. None if it does not fail in a fresh process.
std::optional<Finding> confirm_sequential_failure(const ClassUnderTest& subject, const Scenario& scenario);

bool is_sequential_failure(const Schedule& schedule);
// Throws Error.
std::unique_ptr<Replayable> open_sequential_replay(const Schedule& schedule, const SearchOptions& options,
                                                   Budget& budget);

}  // namespace heddle
