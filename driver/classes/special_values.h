// The arguments of a constructor that the class has code of its own for, such as a capacity of 0. They come
// from comparisons at run time, as in libFuzzer's value profile.
#pragma once

#include <vector>

#include "classes/class_under_test.h"
#include "scenario/scenario.h"

namespace heddle {

// `constructor` again, with each such value in place of one of its integers. For tasks.
std::vector<Step> special_constructions(const ClassUnderTest& subject, Worker& worker,
                                        const Step& constructor);

}  // namespace heddle
