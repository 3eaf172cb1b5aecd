#include "hooks.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace heddle {

FunctionHooks::FunctionHooks(llvm::Function& function, SiteTable& table, const KeptVariables& kept)
    : function_(function), table_(table), unshared_(function), kept_(kept) {}

bool FunctionHooks::is_shared(const llvm::Value* address) const {
  return address->getType()->getPointerAddressSpace() == 0 && !unshared_.contains(address);
}

llvm::Value* FunctionHooks::site_id(llvm::IRBuilder<>& builder, const InlineChain& chain,
                                    const SiteDescription& site) {
  llvm::Value* first = load_once(builder, first_id_, builder.getInt32Ty(), table_.first_id());
  return builder.CreateAdd(first, builder.getInt32(table_.add(chain, site)));
}

// Not dso_local, so it is reached through the GOT. A copy relocation would move it into the program's data,
// which is restored after each execution.
llvm::Constant* FunctionHooks::frame_pointer() const {
  return function_.getParent()->getOrInsertGlobal("__heddle_frame",
                                                  llvm::PointerType::getUnqual(function_.getContext()));
}

llvm::Value* FunctionHooks::frame(llvm::IRBuilder<>& builder) {
  return load_once(builder, frame_, builder.getPtrTy(), frame_pointer());
}

llvm::Value* FunctionHooks::load_once(llvm::IRBuilder<>& builder, llvm::Value*& cached, llvm::Type* type,
                                      llvm::Value* address) {
  // A coroutine is resumed at another depth, or on another thread, so it keeps nothing.
  if (function_.isPresplitCoroutine()) return builder.CreateLoad(type, address);
  if (cached == nullptr) {
    llvm::BasicBlock& entry = function_.getEntryBlock();
    cached = llvm::IRBuilder<>(&entry, entry.begin()).CreateLoad(type, address);
  }
  return cached;
}

void FunctionHooks::restore_after(llvm::CallBase& call, llvm::Value* frame) {
  if (llvm::isa<llvm::InvokeInst>(call)) invoke_frames_[&call] = frame;
  llvm::Instruction* next = place_after(call);
  if (call.doesNotReturn()) return;
  llvm::IRBuilder<> builder(next);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  builder.CreateStore(frame, frame_pointer());
}

void FunctionHooks::finish() {
  for (llvm::BasicBlock& block : function_) {
    if (block.isLandingPad()) restore_at(block);
  }
}

void FunctionHooks::restore_at(llvm::BasicBlock& block) {
  llvm::IRBuilder<> builder(&block, block.begin());
  llvm::Value* restored = nullptr;
  if (function_.isPresplitCoroutine()) {
    llvm::PHINode* merged = builder.CreatePHI(builder.getPtrTy(), 2);
    for (llvm::BasicBlock* thrower : llvm::predecessors(&block)) {
      llvm::IRBuilder<> before_invoke(thrower->getTerminator());
      llvm::Value* pushed = invoke_frames_.lookup(thrower->getTerminator());
      merged->addIncoming(pushed != nullptr ? pushed : frame(before_invoke), thrower);
    }
    restored = merged;
  } else {
    restored = frame(builder);
  }
  builder.SetInsertPoint(&block, block.getFirstInsertionPt());
  builder.CreateStore(restored, frame_pointer());
}

uint64_t HookBuilder::size_of(llvm::Type* type) const {
  return GetInsertBlock()->getModule()->getDataLayout().getTypeStoreSize(type).getKnownMinValue();
}

llvm::CallInst* HookBuilder::hook(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                                  llvm::Type* result) {
  llvm::SmallVector<llvm::Type*, 8> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  auto* type =
      llvm::FunctionType::get(result != nullptr ? result : getVoidTy(), parameters, /*isVarArg=*/false);
  llvm::FunctionCallee callee =
      GetInsertBlock()->getModule()->getOrInsertFunction(("__heddle_" + name).str(), type);
  if (auto* declaration = llvm::dyn_cast<llvm::Function>(callee.getCallee());
      declaration != nullptr && !declaration->doesNotThrow()) {
    declaration->setDoesNotThrow();
    // Straight through the GOT, which saves a jump.
    declaration->addFnAttr(llvm::Attribute::NonLazyBind);
  }
  return CreateCall(callee, arguments);
}

void HookBuilder::enter_branch_on_flag(llvm::StringRef name) {
  llvm::Constant* flag =
      GetInsertBlock()->getModule()->getOrInsertGlobal(("__heddle_" + name).str(), getInt8Ty());
  llvm::Value* is_set = CreateIsNotNull(CreateLoad(getInt8Ty(), flag));
  SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(is_set, &*GetInsertPoint(), /*Unreachable=*/false,
                                      llvm::MDBuilder(getContext()).createUnlikelyBranchWeights()));
}

MemoryOrder memory_order(llvm::AtomicOrdering ordering) {
  return static_cast<MemoryOrder>(llvm::toCABI(ordering));
}

llvm::Instruction* place_after(llvm::CallBase& call) {
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  if (invoke == nullptr) return call.getNextNode();
  if (invoke->getNormalDest()->getSinglePredecessor() == nullptr)
    llvm::SplitEdge(invoke->getParent(), invoke->getNormalDest());
  return &*invoke->getNormalDest()->getFirstInsertionPt();
}

void replace(llvm::Instruction& instruction, llvm::Value* value) {
  if (value != nullptr) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

}  // namespace heddle
