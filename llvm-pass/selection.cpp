#include "selection.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"
#include "markers.h"

namespace heddle {
namespace {

bool calls_libatomic(const llvm::CallBase& call) {
  return llvm::StringSwitch<size_t>(call.getCalledOperand()->getName())
                 .Case("__atomic_load", 4)
                 .Case("__atomic_store", 4)
                 .Case("__atomic_exchange", 5)
                 .Case("__atomic_compare_exchange", 6)
                 .Default(SIZE_MAX) == call.arg_size() &&
         llvm::isa<llvm::CallInst>(call);
}

Operation classify_call(const llvm::CallBase& call) {
  if (call.isInlineAsm()) return llvm::isa<llvm::InvokeInst>(call) ? Operation::None : Operation::Machine;
  if (llvm::isa<llvm::MemIntrinsic>(call)) return Operation::Block;
  if (calls_libatomic(call)) return Operation::Atomic;
  if (is_vector_access(call)) return Operation::Vector;
  if (call.getCalledOperand()->getName() == kEntryHook) return Operation::Entry;
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::not_intrinsic:
    case llvm::Intrinsic::coro_resume:
    case llvm::Intrinsic::coro_destroy: return Operation::Call;
    case llvm::Intrinsic::coro_done:
    case llvm::Intrinsic::coro_save: return Operation::Coroutine;
    case llvm::Intrinsic::lifetime_end:
      return call.hasFnAttr(kEndsVariable) ? Operation::VariableEnd : Operation::None;
    case llvm::Intrinsic::trap:
    case llvm::Intrinsic::debugtrap:
    case llvm::Intrinsic::ubsantrap: return Operation::Trap;
    case llvm::Intrinsic::readcyclecounter: return Operation::Machine;
    default: break;
  }
  const llvm::StringRef name = call.getCalledOperand()->getName();
  return name.starts_with("llvm.x86.") || is_floating_point_control(name) ? Operation::Machine
                                                                          : Operation::None;
}

// __builtin_unreachable or a missing return, as opposed to the filler after a call that does not return.
bool is_written_in_source(const llvm::UnreachableInst& end) {
  if (const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(end.getPrevNode()))
    return !call->doesNotReturn();
  return end.getDebugLoc() &&
         llvm::none_of(llvm::predecessors(end.getParent()), [](const llvm::BasicBlock* block) {
           return llvm::isa<llvm::InvokeInst>(block->getTerminator());
         });
}

bool is_comparable(const llvm::Value* value) {
  const llvm::Type* type = value->getType();
  return type->isIntegerTy() && type->getIntegerBitWidth() >= 8 && type->getIntegerBitWidth() <= 64;
}

// Clang also switches on where a clean-up goes next, and on how a coroutine was resumed.
bool is_written_in_source(const llvm::SwitchInst& choice) {
  return !choice.getCondition()->getName().starts_with("cleanup.dest") &&
         !llvm::isa<llvm::IntrinsicInst>(choice.getCondition());
}

// Their objects stay with one thread, and are large enough for the check of their end to slow every call.
bool is_harness_method(llvm::StringRef name) {
  return (name.consume_front("_ZN14heddle_harness") || name.consume_front("_ZNK14heddle_harness")) &&
         (name.starts_with("4Call") || name.starts_with("4Note") || name.starts_with("4Text"));
}

// Whether this use can neither keep the address nor hand it on.
bool only_accesses(const llvm::Use& use) {
  const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  if (llvm::isa<llvm::LoadInst, llvm::ICmpInst, llvm::MemIntrinsic>(user)) return true;
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
  if (call == nullptr || !call->isArgOperand(&use)) return false;
  if (classify(*call) == Operation::Entry) return true;
  const unsigned argument = call->getArgOperandNo(&use);
  if (argument == 0 && is_harness_method(call->getCalledOperand()->getName())) return true;
  const bool is_memory_operand = call->isInlineAsm() && call->getParamElementType(argument) != nullptr;
  return call->isLifetimeStartOrEnd() || call->isByValArgument(argument) || is_memory_operand ||
         calls_libatomic(*call) || call->getIntrinsicID() == llvm::Intrinsic::objectsize;
}

// Asked of the whole slot: a pointer to one member leads to all the others.
bool has_use_other_than(const llvm::Value& slot, llvm::function_ref<bool(const llvm::Use&)> is_harmless) {
  llvm::SmallPtrSet<const llvm::Value*, 16> seen{&slot};
  llvm::SmallVector<const llvm::Value*> pending{&slot};
  while (!pending.empty()) {
    for (const llvm::Use& use : pending.pop_back_val()->uses()) {
      const llvm::User* user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        if (seen.insert(user).second) pending.push_back(user);
      } else if (!is_harmless(use)) {
        return true;
      }
    }
  }
  return false;
}

bool escapes(const llvm::Value& slot) { return has_use_other_than(slot, only_accesses); }

// Follows an address into the functions of this unit.
class KeptAddresses {
 public:
  bool may_keep(const llvm::Value& address) {
    // In a recursion, the answer so far is yes.
    if (const auto [known, is_new] = answers_.try_emplace(&address, true); !is_new) return known->second;
    const bool keeps =
        has_use_other_than(address, [this](const llvm::Use& use) { return only_borrows(use); });
    return answers_[&address] = keeps;
  }

 private:
  bool only_borrows(const llvm::Use& use) {
    if (only_accesses(use)) return true;
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(use.getUser()))
      return use.getOperandNo() == 0;
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call == nullptr || !call->isArgOperand(&use)) return false;
    const unsigned index = call->getArgOperandNo(&use);
    const llvm::Function* callee = call->getCalledFunction();
    if (callee != nullptr && callee->isIntrinsic()) return !call->getType()->isPointerTy();
    if (callee == nullptr || index >= callee->arg_size()) return false;
    return callee->isDeclaration() ? call->doesNotCapture(index) : !may_keep(*callee->getArg(index));
  }

  llvm::DenseMap<const llvm::Value*, bool> answers_;
};

bool is_never_shared(const llvm::Value& object) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object)) {
    // Only libc writes the flag, and coverage counters race by design.
    return global->isConstant() || global->getName() == "__libc_single_threaded" ||
           global->getName().starts_with("__llvm_gcov") || global->getName().starts_with("__profc_");
  }
  // The slots of a vtable are constant. Clang calls the pointer to it `vtable`, and no variable is a load.
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&object);
  return load != nullptr && load->getName().starts_with("vtable");
}

}  // namespace

Operation classify(const llvm::Instruction& instruction) {
  if (instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize)) return Operation::None;
  if (const llvm::Value* address = accessed_address(instruction)) {
    // Other address spaces are relative to a segment register.
    if (address->getType()->getPointerAddressSpace() != 0) return Operation::None;
    return instruction.isAtomic() ? Operation::Atomic : Operation::Access;
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return classify_call(*call);
  if (llvm::isa<llvm::FenceInst>(instruction)) return Operation::Machine;
  if (instruction.isIntDivRem()) {
    return llvm::isa<llvm::Constant>(instruction.getOperand(1)) ? Operation::None : Operation::Trap;
  }
  if (const auto* end = llvm::dyn_cast<llvm::UnreachableInst>(&instruction)) {
    return is_written_in_source(*end) ? Operation::Trap : Operation::None;
  }
  const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction);
  if (llvm::isa<llvm::ICmpInst>(instruction) || (choice != nullptr && is_written_in_source(*choice))) {
    return is_comparable(instruction.getOperand(0)) ? Operation::Comparison : Operation::None;
  }
  return Operation::None;
}

bool is_floating_point_control(llvm::StringRef name) {
  static const llvm::Regex pattern(
      "^(fe(get|set|hold|update|clear|raise|test|enable|disable)(round|env|mode|except|exceptflag)"
      "|llvm\\.(get|set|reset)\\.(rounding|fpenv|fpmode).*|(llvm\\.x86\\.sse\\.|v)?(ld|st)mxcsr"
      "|f(ld|n?st)(cw|env|sw)|fn?init|(fx?|x)rstor.*)$");
  return pattern.match(name);
}

bool is_instrumented(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::Naked) &&
         !function.hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation);
}

const llvm::Value* accessed_address(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) return instruction.getOperand(0);
  return llvm::getLoadStorePointerOperand(&instruction);
}

KeptVariables find_kept_variables(const llvm::Module& module) {
  KeptAddresses addresses;
  KeptVariables kept;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::AllocaInst>(instruction) && addresses.may_keep(instruction))
        kept.insert(&instruction);
    }
  }
  return kept;
}

UnsharedMemory::UnsharedMemory(const llvm::Function& function) {
  for (const llvm::Argument& parameter : function.args()) {
    if (parameter.hasByValAttr() && !escapes(parameter)) stack_slots_.insert(&parameter);
  }
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::AllocaInst>(instruction) && !escapes(instruction)) stack_slots_.insert(&instruction);
  }
}

bool UnsharedMemory::contains(const llvm::Value* address) const {
  llvm::SmallVector<const llvm::Value*, 4> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, [&](const llvm::Value* object) {
    return stack_slots_.contains(object) || is_never_shared(*object);
  });
}

}  // namespace heddle
