// Which instructions get a hook, and which accesses no other thread can see.
#pragma once

#include <cstdint>

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Instructions.h"

namespace heddle {

enum class Operation : uint8_t {
  None,
  Access,       // A plain load or store.
  Block,        // memcpy, memmove, memset.
  Vector,       // An intrinsic that loads or stores.
  Coroutine,    // An intrinsic that uses a coroutine's frame, but calls nothing.
  VariableEnd,  // See mark_variable_ends.
  Atomic,       // An atomic instruction, or a call of libatomic.
  Machine,      // A fence, inline assembly, or an intrinsic for one of the processor's instructions.
  Call,
  Trap,
  Comparison,
  Entry,  // See mark_entry.
};

Operation classify(const llvm::Instruction& instruction);

// Whether this function, intrinsic or mnemonic reads or changes the floating-point environment.
bool is_floating_point_control(llvm::StringRef name);

bool is_vector_access(const llvm::CallBase& call);

bool is_instrumented(const llvm::Function& function);

// The address of a load, a store or an atomic instruction; null for anything else.
const llvm::Value* accessed_address(const llvm::Instruction& instruction);

// The local variables whose address may be stored, or reach code that could store it. Find them before adding
// any hook.
using KeptVariables = llvm::DenseSet<const llvm::Value*>;
KeptVariables find_kept_variables(const llvm::Module& module);

// The memory that one function can use without hooks. Build it before adding any, since a hook captures.
class UnsharedMemory {
 public:
  explicit UnsharedMemory(const llvm::Function& function);

  bool contains(const llvm::Value* address) const;

 private:
  llvm::DenseSet<const llvm::Value*> stack_slots_;
};

}  // namespace heddle
