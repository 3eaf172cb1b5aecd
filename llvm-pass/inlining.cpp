// LLVM's inliner is not used: its choices vary with the -O level and with a function's other callers, and it
// does not say which call a copied instruction came from.
#include "inlining.h"

#include <vector>

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "selection.h"

namespace heddle {
namespace {

// In accesses, calls and conditional branches.
constexpr unsigned kLargestCallee = 14;
// An atomic operation switches over its memory orders, and shrinks to one case once they are known.
constexpr unsigned kLargestAtomicCallee = 100;
// Without optimisation, inlined stack slots are never shared with one another.
constexpr uint64_t kLargestCalleeFrame = 256;

bool promote_variables(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot != nullptr && llvm::isAllocaPromotable(slot)) variables.push_back(slot);
  }
  if (variables.empty()) return false;
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
  return true;
}

// Not SimplifyCFG, which speculates loads and would invent races.
void fold_constant_branches(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
      if (!llvm::isa<llvm::CmpInst, llvm::CastInst>(instruction)) continue;
      if (llvm::Constant* value = llvm::ConstantFoldInstruction(&instruction, layout)) {
        instruction.replaceAllUsesWith(value);
        instruction.eraseFromParent();
      }
    }
    const llvm::Instruction* end = block.getTerminator();
    if (llvm::isa<llvm::BranchInst>(end) ||
        (llvm::isa<llvm::SwitchInst>(end) && llvm::isa<llvm::Constant>(end->getOperand(0)))) {
      llvm::ConstantFoldTerminator(&block);
    }
  }
  llvm::EliminateUnreachableBlocks(function);
}

void simplify(llvm::Function& function) {
  // Unoptimised code may count on its variables surviving a longjmp.
  if (function.callsFunctionThatReturnsTwice()) return;
  while (promote_variables(function)) {
  }
  fold_constant_branches(function);
}

bool inspects_its_frame(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic != nullptr && (intrinsic->getIntrinsicID() == llvm::Intrinsic::returnaddress ||
                                  intrinsic->getIntrinsicID() == llvm::Intrinsic::frameaddress);
}

bool is_small(const llvm::Function& function) {
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  unsigned size = 0;
  uint64_t frame_bytes = 0;
  bool has_atomics = false;
  bool has_switch = false;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (inspects_its_frame(instruction)) return false;
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      if (!slot->isStaticAlloca()) return false;
      frame_bytes += slot->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
    }
    const Operation operation = classify(instruction);
    if (operation == Operation::Entry || operation == Operation::VariableEnd) continue;
    const bool branches = instruction.isTerminator() && instruction.getNumSuccessors() > 1;
    if (operation == Operation::Access
            ? !llvm::isa<llvm::AllocaInst>(accessed_address(instruction)->stripInBoundsOffsets())
            : branches || (operation != Operation::None && operation != Operation::Comparison)) {
      ++size;
    }
    has_atomics |= instruction.isAtomic();
    has_switch |= llvm::isa<llvm::SwitchInst>(instruction);
  }
  return frame_bytes <= kLargestCalleeFrame &&
         size <= (has_atomics && has_switch ? kLargestAtomicCallee : kLargestCallee);
}

bool is_worth_inlining(llvm::Function& function) {
  // At -O0 every function is both noinline and optnone.
  const bool refuses = function.hasFnAttribute(llvm::Attribute::NoInline) && !function.hasOptNone();
  if (refuses || function.isInterposable() || function.isPresplitCoroutine()) return false;
  return (function.hasFnAttribute(llvm::Attribute::AlwaysInline) || is_small(function)) &&
         llvm::isInlineViable(function).isSuccess();
}

std::vector<llvm::Function*> callees_first(llvm::Module& module) {
  std::vector<llvm::Function*> order;
  llvm::CallGraph graph(module);
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    for (const llvm::CallGraphNode* node : *cycle) {
      llvm::Function* function = node->getFunction();
      if (function != nullptr && is_instrumented(*function)) order.push_back(function);
    }
  }
  return order;
}

void inline_call(llvm::CallBase& call, Origins& origins) {
  const InlineChain chain = origins.chain_of(call);
  if (chain.empty()) return;
  const llvm::Function& callee = *call.getCalledFunction();
  // The copy lands between the instructions that are now the call's neighbours.
  llvm::BasicBlock* first_block = call.getParent();
  llvm::Instruction* before = call.getPrevNode();
  const llvm::Instruction* after = call.getNextNode();
  const llvm::BasicBlock* next_block = first_block->getNextNode();

  llvm::InlineFunctionInfo info;
  if (!llvm::InlineFunction(call, info, /*MergeAttributes=*/true, nullptr, /*InsertLifetime=*/false)
           .isSuccess())
    return;
  for (llvm::BasicBlock* block = first_block; block != next_block; block = block->getNextNode()) {
    const auto start = block == first_block && before != nullptr ? before->getIterator() : block->begin();
    for (llvm::Instruction& copy : llvm::make_range(start, block->end())) {
      if (&copy == after) return;
      origins.note_inlined(copy, callee, *chain.front());
    }
  }
}

}  // namespace

void promote_and_inline(llvm::Module& module, llvm::FunctionAnalysisManager& analyses, Origins& origins) {
  llvm::DenseSet<const llvm::Function*> inlinable;
  for (llvm::Function* function : callees_first(module)) {
    simplify(*function);
    const llvm::TargetTransformInfo& target = analyses.getResult<llvm::TargetIRAnalysis>(*function);
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (inlinable.contains(callee) && !call->isMustTailCall() &&
          target.areInlineCompatible(function, callee) &&
          llvm::AttributeFuncs::areInlineCompatible(*function, *callee)) {
        calls.push_back(call);
      }
    }
    // Last call first: inlining moves the rest of a block, which would take quadratic time.
    for (llvm::CallBase* call : llvm::reverse(calls)) inline_call(*call, origins);
    if (!calls.empty()) simplify(*function);
    if (is_worth_inlining(*function)) inlinable.insert(function);
  }
}

}  // namespace heddle
