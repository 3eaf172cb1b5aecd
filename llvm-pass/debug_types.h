// Questions about the types in debug information. Each accepts null, for a type that is not known.
#pragma once

#include <cstdint>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace heddle {

bool is_reference(const llvm::DIType* type);

// What a pointer or reference refers to, or what an array holds.
const llvm::DIType* target_type(const llvm::DIType* type);

// The size of one element if the type is an array of one dimension, or else 0.
uint64_t element_bytes(const llvm::DIType* type);

// A data member of the class or of one of its bases.
const llvm::DIDerivedType* member_named(const llvm::DIType* type, llvm::StringRef name);

// The data member that holds this byte. `offset` becomes the offset within that member.
const llvm::DIDerivedType* member_at(const llvm::DIType* type, uint64_t& offset);

}  // namespace heddle
