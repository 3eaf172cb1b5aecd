// From a type's debug information to the way in which the runtime reads its values.
#pragma once

#include "heddle/abi/calls.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace heddle {

ValueShape shape_of(const llvm::DIType* type);

// Without typedefs and qualifiers. Null for void.
const llvm::DIType* plain_type(const llvm::DIType* type);

}  // namespace heddle
