// Whether the result of a call under --may-fail says that it failed.
#pragma once

#include <cstdint>
#include <string>

#include "classes/judge.h"

namespace heddle {

// The type of the result decides. Where that leaves it open, as with 0 or an enumerator, serial orders do: a
// result with which the call changes the object is a success.
bool is_refusal(const TestRules& rules, uint32_t call, const std::string& returned, Plan plan,
                const Runner& runner);

}  // namespace heddle
