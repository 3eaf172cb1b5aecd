// Converts a scenario as Heddle 0.1 stored it, with a line for each call: ["thread", 1, "withdraw(int)", 0,
// [10]] is the second thread, the signature, the object and the arguments.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "llvm/Support/JSON.h"
#include "scenario/model.h"

namespace heddle {

// To the lines of storage.cpp. Nothing if they are damaged.
std::optional<std::vector<llvm::json::Value>> convert_first_format(
    const ClassModel& model, const std::vector<llvm::json::Value>& lines);

}  // namespace heddle
