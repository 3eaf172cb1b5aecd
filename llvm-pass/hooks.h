// Inserts the calls of heddle/abi/hooks.h, one function per family of instructions.
#pragma once

#include <cstdint>

#include "heddle/abi/hooks.h"
#include "llvm/IR/IRBuilder.h"
#include "selection.h"
#include "site_table.h"

namespace heddle {

// What the hooks of one function share.
class FunctionHooks {
 public:
  FunctionHooks(llvm::Function& function, SiteTable& table, const KeptVariables& kept);

  bool is_shared(const llvm::Value* address) const;
  bool may_be_kept(const llvm::AllocaInst& variable) const { return kept_.contains(&variable); }
  llvm::Value* site_id(llvm::IRBuilder<>& builder, const InlineChain& chain, const SiteDescription& site);
  // The function's own entry of the shadow stack.
  llvm::Value* frame(llvm::IRBuilder<>& builder);
  llvm::Constant* frame_pointer() const;

  // Pops what was pushed for this call, wherever it returns or unwinds to.
  void restore_after(llvm::CallBase& call, llvm::Value* frame);
  void finish();

 private:
  llvm::Value* load_once(llvm::IRBuilder<>& builder, llvm::Value*& cached, llvm::Type* type,
                         llvm::Value* address);
  void restore_at(llvm::BasicBlock& block);

  llvm::Function& function_;
  SiteTable& table_;
  UnsharedMemory unshared_;
  const KeptVariables& kept_;
  llvm::Value* first_id_ = nullptr;
  llvm::Value* frame_ = nullptr;
  llvm::DenseMap<const llvm::Instruction*, llvm::Value*> invoke_frames_;
};

// Builds in front of one instruction.
class HookBuilder : public llvm::IRBuilder<> {
 public:
  HookBuilder(llvm::Instruction& instruction, const InlineChain& chain, FunctionHooks& function)
      : llvm::IRBuilder<>(&instruction), chain_(chain), function_(function) {}

  FunctionHooks& function() const { return function_; }
  const InlineChain& chain() const { return chain_; }
  uint64_t size_of(llvm::Type* type) const;
  llvm::Value* site(const SiteDescription& site) { return function_.site_id(*this, chain_, site); }
  // Calls __heddle_NAME. A null `result` is void.
  llvm::CallInst* hook(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                       llvm::Type* result = nullptr);
  // What is built next runs only if the byte __heddle_NAME is set, which it seldom is.
  void enter_branch_on_flag(llvm::StringRef name);

  template <typename Enum>
  llvm::Value* constant(Enum value) {
    return getInt32(static_cast<uint32_t>(value));
  }

 private:
  const InlineChain& chain_;
  FunctionHooks& function_;
};

MemoryOrder memory_order(llvm::AtomicOrdering ordering);

// What runs first once the call has returned.
llvm::Instruction* place_after(llvm::CallBase& call);

// Erases the instruction; its users get `value`, which is null if it has none.
void replace(llvm::Instruction& instruction, llvm::Value* value);

// A plain access of this many bytes, if another thread could see it.
void announce_access(HookBuilder& builder, SiteKind kind, llvm::Value* address, llvm::Value* size,
                     int operand, uint16_t flags = 0);

// One for each Operation.
void hook_access(HookBuilder& builder, llvm::Instruction& access);
void hook_block(HookBuilder& builder, llvm::Instruction& block);
void hook_vector(HookBuilder& builder, llvm::CallBase& intrinsic);
void hook_coroutine(HookBuilder& builder, llvm::CallBase& intrinsic);
void hook_variable_end(HookBuilder& builder, llvm::CallBase& marker);
void hook_atomic(HookBuilder& builder, llvm::Instruction& atomic);
void hook_machine(HookBuilder& builder, llvm::Instruction& instruction);
void hook_call(HookBuilder& builder, llvm::CallBase& call);
void hook_trap(HookBuilder& builder, llvm::Instruction& trap);
void hook_comparison(HookBuilder& builder, llvm::Instruction& comparison);
void hook_entry(HookBuilder& builder, llvm::CallBase& entry);

// Before inlining: starts a public method with a call that hook_entry completes.
void mark_entry(llvm::Function& function);
// Before inlining: a call copies a structure that it passes by value, and here that becomes a memcpy.
void copy_arguments_explicitly(llvm::Function& function);
// Before inlining: marks where the lives of local variables end, for hook_variable_end.
void mark_variable_ends(llvm::Function& function);

}  // namespace heddle
