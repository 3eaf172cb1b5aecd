// Runs a test of two calls twice: with a read just before a write, and just after it.
#pragma once

#include "classes/communications.h"
#include "classes/examine.h"

namespace heddle {

// Fills Examination::orders. For tasks too.
Examination examine_steered(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                            Plan plan, const Aim& aim, Teardown teardown);

}  // namespace heddle
