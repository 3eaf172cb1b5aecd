// Plain accesses, and the comparisons that suggest values to `heddle check`.
#include "hooks.h"
#include "llvm/IR/IntrinsicInst.h"

namespace heddle {
namespace {

// A larger switch is a dispatch table, not a choice among interesting values.
constexpr unsigned kMostHookedCases = 16;

void announce(HookBuilder& builder, SiteKind kind, llvm::Value* address, llvm::Value* size, int operand) {
  if (!builder.function().is_shared(address)) return;
  const bool reads = kind == SiteKind::Read;
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(size);
  if (known != nullptr && known->isZero()) return;
  llvm::Value* site = builder.site({.kind = kind, .operand = operand});
  if (known != nullptr && known->getZExtValue() <= sizeof(uint64_t)) {
    builder.hook(reads ? "read" : "write", {address, builder.getInt32(known->getZExtValue()), site});
  } else {
    builder.hook(reads ? "read_range" : "write_range",
                 {address, builder.CreateZExt(size, builder.getInt64Ty()), site});
  }
}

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

void hook_access(HookBuilder& builder, llvm::Instruction& access) {
  llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  if (store != nullptr && is_vtable(store->getValueOperand()) && builder.function().is_shared(address)) {
    builder.hook("write_vtable", {address, store->getValueOperand(), builder.site({SiteKind::Write})});
    return;
  }
  announce(builder, store != nullptr ? SiteKind::Write : SiteKind::Read, address,
           builder.getInt64(builder.size_of(llvm::getLoadStoreType(&access))), 0);
}

void hook_block(HookBuilder& builder, llvm::Instruction& block) {
  auto& intrinsic = llvm::cast<llvm::MemIntrinsic>(block);
  if (auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&intrinsic)) {
    announce(builder, SiteKind::Read, transfer->getRawSource(), intrinsic.getLength(), 1);
  }
  announce(builder, SiteKind::Write, intrinsic.getRawDest(), intrinsic.getLength(), 0);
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
  if (rights.empty() || (llvm::isa<llvm::Constant>(left) && llvm::isa<llvm::Constant>(rights[0]))) return;

  const auto widen = [&](llvm::Value* value) {
    return builder.CreateIntCast(value, builder.getInt64Ty(), is_signed);
  };
  llvm::Value* site = builder.site({SiteKind::Compare});
  left = widen(left);
  for (llvm::Value* right : rights) builder.hook("compare", {left, widen(right), site});
}

}  // namespace heddle
