// Whether the result of a call says that it failed.
#pragma once

#include <cstdint>
#include <string>

#include "classes/judge.h"

namespace heddle {

// What to make of a result that neither its type nor any serial order tells the meaning of.
enum class Unclear : uint8_t { Refusal, Success };

// The type of the result decides. Where that leaves it open, as with 0 or an enumerator, serial orders do: a
// result with which the call changes the object is a success.
bool is_refusal(const TestRules& rules, uint32_t call, const std::string& returned, Plan plan,
                const Runner& runner, Unclear unclear);

}  // namespace heddle
