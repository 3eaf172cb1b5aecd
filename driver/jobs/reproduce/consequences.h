// Without a sanitizer, a program goes on past a use after free or an overflow, and may crash only in a later
// call or inside the allocator. So does the execution here.
#pragma once

#include <vector>

#include "classes/examine.h"

namespace heddle {

struct Consequence {
  enum class Kind : uint8_t {
    BadAccess,
    Failure,
    Allocator,  // A call of it after a bad write, which may have damaged its records.
  };

  Kind kind;
  std::vector<SiteId> stack;
};

// Of the bad access that ended the symptom's execution, in order. After the threads the test also calls
// `later_methods`. For tasks too.
std::vector<Consequence> consequences_of(const ClassUnderTest& subject, Worker& worker,
                                         const Symptom& symptom, const std::vector<uint32_t>& later_methods);

}  // namespace heddle
