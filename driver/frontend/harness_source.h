// The source of a harness: a thunk for each operation, and a main that hands them to the runtime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenario/model.h"

namespace heddle {

// What a line of the source is there for, and so what must go if it does not compile.
struct LineOwner {
  enum class Kind : uint8_t {
    Nothing,
    Operation,
    Reference,  // The operation's call on the reference class.
    Outputs,    // What the operation does with its result.
    Form,
    Helper,
  };

  Kind kind = Kind::Nothing;
  std::string name;  // The operation's signature, the form's code or the helper's name.

  auto operator<=>(const LineOwner&) const = default;
};

struct HarnessSource {
  std::string text;
  std::vector<LineOwner> owners;  // Of each line, from line 1.
};

std::string thunk_name(uint32_t thunk);

// What every source for this class starts with. It is precompiled.
std::string prelude_source(const ClassModel& model);

// Numbers the thunks of `model`. Of operations with one signature, only the first gets one. `reference` is
// the reference class, if there is one.
HarnessSource harness_source(ClassModel& model, const std::string& reference);

}  // namespace heddle
