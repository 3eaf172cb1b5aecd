// Which operations of two versions of a class are the same.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jobs/diff/both.h"
#include "scenario/model.h"

namespace heddle {

// For each operation of a version, its index in the other.
using Counterparts = std::vector<std::optional<uint32_t>>;

// By signature; then by name and the arguments that they take, which survives a new `const`, a renamed
// template parameter, a wider type or a further default argument; then, for a renamed method, by its code.
// `hashes` are CodeHashes::operations.
Both<Counterparts> match_methods(const Both<const ClassModel*>& models,
                                 const Both<std::vector<uint64_t>>& hashes);

}  // namespace heddle
