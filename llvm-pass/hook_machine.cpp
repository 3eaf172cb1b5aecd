// Fences, and what programs say in x86-64's own words: as intrinsics or as inline assembly.
#include <optional>
#include <string>

#include "hooks.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "selection.h"

namespace heddle {
namespace {

void emit_fence(HookBuilder& builder, MemoryOrder order, bool between_threads = true) {
  builder.hook("fence",
               {builder.constant(order), builder.constant(between_threads), builder.site({SiteKind::Fence})});
}

void emit_pause(HookBuilder& builder) { builder.hook("pause", builder.site({SiteKind::Pause})); }

llvm::Value* emit_cycle_counter(HookBuilder& builder) {
  return builder.hook("cycle_counter", builder.site({SiteKind::Call}), builder.getInt64Ty());
}

std::optional<MemoryOrder> fence_order(llvm::StringRef mnemonic) {
  return llvm::StringSwitch<std::optional<MemoryOrder>>(mnemonic)
      .Case("mfence", MemoryOrder::Sequential)
      .Case("lfence", MemoryOrder::Acquire)
      .Case("sfence", MemoryOrder::Release)
      .Default(std::nullopt);
}

void hook_intrinsic(HookBuilder& builder, llvm::CallBase& call) {
  const llvm::StringRef mnemonic = call.getCalledOperand()->getName().rsplit('.').second;
  if (const std::optional<MemoryOrder> order = fence_order(mnemonic)) {
    emit_fence(builder, *order);
    replace(call, nullptr);
  } else if (is_floating_point_control(call.getCalledOperand()->getName())) {
    builder.hook("floating_point_control", {});
  } else if (mnemonic == "pause") {
    emit_pause(builder);
    replace(call, nullptr);
  } else if (mnemonic == "rdtsc" || mnemonic == "readcyclecounter") {
    replace(call, emit_cycle_counter(builder));
  } else if (mnemonic == "rdtscp") {
    // The second result is the processor's number.
    replace(call, builder.CreateInsertValue(llvm::Constant::getNullValue(call.getType()),
                                            emit_cycle_counter(builder), 0));
  }
}

class Assembly {
 public:
  explicit Assembly(llvm::CallBase& call)
      : call_(call),
        code_(*llvm::cast<llvm::InlineAsm>(call.getCalledOperand())),
        text_(llvm::StringRef(code_.getAsmString()).lower()) {
    llvm::SplitString(text_, words_, " \t\r\n;,()");
  }

  void hook(HookBuilder& builder) {
    if (llvm::any_of(words_, is_floating_point_control)) {
      builder.hook("floating_point_control", {});
    } else if (has("rdtsc") && llvm::isa<llvm::CallInst>(call_)) {
      replace_counter(builder);
    } else if (has("pause") || (has("rep") && has("nop"))) {
      emit_pause(builder);
      // The hint itself would only waste time.
      if (llvm::isa<llvm::CallInst>(call_) && call_.getType()->isVoidTy() &&
          words_.size() == (has("pause") ? 1 : 2))
        replace(call_, nullptr);
    } else {
      hook_synchronisation(builder);
    }
  }

 private:
  bool has(llvm::StringRef prefix) const {
    return llvm::any_of(words_, [&](llvm::StringRef word) { return word.starts_with(prefix); });
  }

  // An "m" operand if there is one, and rather one that has no alternative: Clang takes memory for "=qm" too.
  // A locked instruction may also be given its address in a register.
  std::optional<unsigned> memory_operand(bool locked) const {
    std::optional<unsigned> by_choice;
    std::optional<unsigned> pointer;
    unsigned index = 0;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : code_.ParseConstraints()) {
      if (!constraint.hasArg()) continue;
      if (constraint.isIndirect && constraint.Codes.size() == 1) return index;
      if (constraint.isIndirect && !by_choice) by_choice = index;
      if (!constraint.isIndirect && !pointer && call_.getArgOperand(index)->getType()->isPointerTy())
        pointer = index;
      ++index;
    }
    return locked && pointer && llvm::StringRef(text_).contains("($") ? pointer : by_choice;
  }

  void hook_synchronisation(HookBuilder& builder) const {
    const bool locked = has("lock") || has("xchg");
    const std::optional<unsigned> operand = memory_operand(locked);
    // A volatile move to or from memory is how such code writes an atomic load or store.
    const bool moves = has("mov") && code_.hasSideEffects();
    if (operand && (locked || moves) && builder.function().is_shared(call_.getArgOperand(*operand))) {
      llvm::Type* type = call_.getParamElementType(*operand);
      const uint64_t size =
          type != nullptr && type->isSized() ? std::max<uint64_t>(builder.size_of(type), 1) : 1;
      builder.hook("atomic_assembly",
                   {call_.getArgOperand(*operand), builder.getInt32(size),
                    builder.site({.kind = SiteKind::AtomicUpdate, .operand = static_cast<int>(*operand)})});
    } else if (has("lock") || (locked && operand)) {
      // A locked instruction on the thread's own stack is the cheapest full fence.
      emit_fence(builder, MemoryOrder::Sequential);
    }
    for (const llvm::StringRef word : words_) {
      if (const std::optional<MemoryOrder> order = fence_order(word)) emit_fence(builder, *order);
    }
  }

  // Only where the outputs are the instruction's own registers, so that their meaning is known.
  void replace_counter(HookBuilder& builder) const {
    llvm::SmallVector<std::string> outputs;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : code_.ParseConstraints()) {
      if (constraint.Type != llvm::InlineAsm::isOutput) continue;
      if (constraint.isIndirect ||
          !llvm::is_contained({"{ax}", "{dx}", "{cx}", "A"}, constraint.Codes.front()))
        return;
      outputs.push_back(constraint.Codes.front());
    }
    if (outputs.empty()) return;

    llvm::Value* cycles = emit_cycle_counter(builder);
    const auto output = [&](const std::string& name, llvm::Type* type) {
      llvm::Value* value = builder.getInt64(0);
      if (name == "{dx}") {
        value = builder.CreateLShr(cycles, 32);
      } else if (name != "{cx}") {
        // With a shift, the assembly joins the halves itself.
        value = has("shl") || has("sal") ? cycles : builder.CreateAnd(cycles, UINT32_MAX);
      }
      return builder.CreateZExtOrTrunc(value, type);
    };
    if (outputs.size() == 1) return replace(call_, output(outputs[0], call_.getType()));
    llvm::Value* result = llvm::PoisonValue::get(call_.getType());
    for (unsigned index = 0; index < outputs.size(); ++index) {
      result = builder.CreateInsertValue(
          result, output(outputs[index], call_.getType()->getStructElementType(index)), index);
    }
    replace(call_, result);
  }

  llvm::CallBase& call_;
  const llvm::InlineAsm& code_;
  std::string text_;
  llvm::SmallVector<llvm::StringRef> words_;
};

}  // namespace

void hook_machine(HookBuilder& builder, llvm::Instruction& instruction) {
  if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    emit_fence(builder, memory_order(fence->getOrdering()),
               fence->getSyncScopeID() != llvm::SyncScope::SingleThread);
    replace(*fence, nullptr);
  } else if (auto& call = llvm::cast<llvm::CallBase>(instruction); call.isInlineAsm()) {
    Assembly(call).hook(builder);
  } else {
    hook_intrinsic(builder, call);
  }
}

}  // namespace heddle
