// Plain accesses, and the comparisons that suggest values to `heddle check`.
#include "hooks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace heddle {
namespace {

// A larger switch is a dispatch table, not a choice among interesting values.
constexpr unsigned kMostHookedCases = 16;

// A vtable, or an entry of the table of vtables that a class with virtual bases is handed.
bool is_vtable(const llvm::Value* value) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
    const llvm::Value* table = load->getPointerOperand()->stripInBoundsConstantOffsets();
    return table->getName().starts_with("_ZTT") ||
           (llvm::isa<llvm::Argument>(table) && table->getName() == "vtt");
  }
  const llvm::Value* object = value->stripInBoundsConstantOffsets();
  return llvm::isa<llvm::GlobalVariable>(object) &&
         (object->getName().starts_with("_ZTV") || object->getName().starts_with("_ZTC"));
}

}  // namespace

void announce_access(HookBuilder& builder, SiteKind kind, llvm::Value* address, llvm::Value* size,
                     int operand, uint16_t flags) {
  if (!builder.function().is_shared(address)) return;
  const bool reads = kind == SiteKind::Read;
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(size);
  if (known != nullptr && known->isZero()) return;
  llvm::Value* site = builder.site({.kind = kind, .operand = operand, .flags = flags});
  if (known != nullptr && known->getZExtValue() <= sizeof(uint64_t)) {
    builder.hook(reads ? "read" : "write", {address, builder.getInt32(known->getZExtValue()), site});
  } else {
    builder.hook(reads ? "read_range" : "write_range",
                 {address, builder.CreateZExt(size, builder.getInt64Ty()), site});
  }
}

void hook_access(HookBuilder& builder, llvm::Instruction& access) {
  llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  if (store != nullptr && is_vtable(store->getValueOperand()) && builder.function().is_shared(address)) {
    builder.hook("write_vtable", {address, store->getValueOperand(), builder.site({SiteKind::Write})});
    return;
  }
  announce_access(builder, store != nullptr ? SiteKind::Write : SiteKind::Read, address,
                  builder.getInt64(builder.size_of(llvm::getLoadStoreType(&access))), 0,
                  access.isVolatile() ? kSiteIsVolatile : 0);
}

void hook_block(HookBuilder& builder, llvm::Instruction& block) {
  auto& intrinsic = llvm::cast<llvm::MemIntrinsic>(block);
  if (auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&intrinsic)) {
    announce_access(builder, SiteKind::Read, transfer->getRawSource(), intrinsic.getLength(), 1);
  }
  announce_access(builder, SiteKind::Write, intrinsic.getRawDest(), intrinsic.getLength(), 0);
}

void copy_arguments_explicitly(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->isMustTailCall()) continue;
    for (unsigned index = 0; index < call->arg_size(); ++index) {
      llvm::Value* source = call->getArgOperand(index);
      // Clang has made a copy already, where the argument is no lvalue.
      if (!call->isByValArgument(index) || source->getName().starts_with("agg.tmp")) continue;
      llvm::Type* type = call->getParamByValType(index);
      llvm::AllocaInst* copy = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
      copy->setAlignment(std::max(copy->getAlign(), call->getParamAlign(index).valueOrOne()));
      llvm::IRBuilder<>(call).CreateMemCpy(copy, copy->getAlign(), source, llvm::Align(1),
                                           function.getParent()->getDataLayout().getTypeAllocSize(type));
      call->setArgOperand(index, copy);
    }
  }
}

// The start of a coroutine's frame says where it goes on, and whether it has ended. It is written before each
// suspension, and read by whoever resumes the coroutine or asks. That orders or races all else in the frame.
void hook_coroutine(HookBuilder& builder, llvm::CallBase& intrinsic) {
  const bool suspends = intrinsic.getIntrinsicID() == llvm::Intrinsic::coro_save;
  llvm::Value* frame = suspends ? nullptr : intrinsic.getArgOperand(0);
  for (llvm::Instruction& instruction : llvm::instructions(*intrinsic.getFunction())) {
    if (frame != nullptr) break;
    const auto* begin = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (begin != nullptr && begin->getIntrinsicID() == llvm::Intrinsic::coro_begin) frame = &instruction;
  }
  if (frame == nullptr) return;
  // As a range, since its value means nothing to the reader of a trace.
  builder.hook(suspends ? "write_range" : "read_range",
               {frame, builder.getInt64(2 * sizeof(void*)),
                builder.site({.kind = suspends ? SiteKind::Write : SiteKind::Read,
                              .object = "the coroutine's frame"})});
}

void hook_comparison(HookBuilder& builder, llvm::Instruction& comparison) {
  llvm::Value* left = comparison.getOperand(0);
  llvm::SmallVector<llvm::Value*> rights;
  bool is_signed = true;
  if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&comparison)) {
    if (choice->getNumCases() > kMostHookedCases) return;
    for (auto& option : choice->cases()) rights.push_back(option.getCaseValue());
  } else {
    rights.push_back(comparison.getOperand(1));
    is_signed = !llvm::cast<llvm::ICmpInst>(comparison).isUnsigned();
  }
  if (rights.empty()) return;
  if (llvm::isa<llvm::Constant>(left)) std::swap(left, rights[0]);
  if (llvm::isa<llvm::Constant>(left)) return;

  const auto widen = [&](llvm::Value* value) {
    return builder.CreateIntCast(value, builder.getInt64Ty(), is_signed);
  };
  const uint8_t flags = llvm::isa<llvm::Constant>(rights[0]) ? kSiteTestsConstant : 0;
  llvm::Value* site = builder.site({.kind = SiteKind::Compare, .flags = flags});
  left = widen(left);
  for (llvm::Value* right : rights) builder.hook("compare", {left, widen(right), site});
}

}  // namespace heddle
