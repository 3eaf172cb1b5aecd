// The end of a local variable's life, for those whose address another thread may still have.
#include "hooks.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "markers.h"

namespace heddle {
namespace {

// Of a larger variable only the start counts, so that a buffer does not cost its size at every return.
constexpr uint64_t kMostEndedBytes = 256;
constexpr llvm::StringLiteral kAddedMarker = "heddle-added";

llvm::Value* marked_variable(const llvm::CallBase& marker) { return *std::prev(marker.arg_end()); }

// The process ends with main, and threads that it leaves running commonly use its variables to the last.
bool lasts_for_the_program(const llvm::Function& function, const llvm::Instruction* start) {
  return function.getName() == "main" && (start == nullptr || !start->getDebugLoc() ||
                                          start->getDebugLoc()->getScope() == function.getSubprogram());
}

// Clang marks the scopes of variables only when it optimises.
void mark_ends_of(llvm::AllocaInst& variable, llvm::ArrayRef<llvm::Instruction*> exits) {
  const llvm::Instruction* start = nullptr;
  llvm::SmallVector<llvm::CallBase*> ends;
  for (llvm::User* user : variable.users()) {
    auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (marker == nullptr || !marker->isLifetimeStartOrEnd()) continue;
    if (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      start = marker;
    } else {
      ends.push_back(marker);
    }
  }
  if (lasts_for_the_program(*variable.getFunction(), start)) return;
  llvm::LLVMContext& context = variable.getContext();
  if (start == nullptr) {
    for (llvm::Instruction* exit : exits) {
      ends.push_back(llvm::IRBuilder<>(exit).CreateLifetimeEnd(&variable));
      ends.back()->addFnAttr(llvm::Attribute::get(context, kAddedMarker));
    }
  }
  for (llvm::CallBase* end : ends) end->addFnAttr(llvm::Attribute::get(context, kEndsVariable));
}

}  // namespace

void mark_variable_ends(llvm::Function& function) {
  // Its variables lie in its frame, which is freed.
  if (function.isPresplitCoroutine()) return;
  llvm::SmallVector<llvm::Instruction*> exits;
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.getTerminator()) &&
        block.getTerminatingMustTailCall() == nullptr)
      exits.push_back(block.getTerminator());
  }
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && variable->isStaticAlloca() && !llvm::isAllocaPromotable(variable))
      mark_ends_of(*variable, exits);
  }
}

void hook_variable_end(HookBuilder& builder, llvm::CallBase& marker) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(marked_variable(marker));
  if (variable != nullptr && builder.function().may_be_kept(*variable)) {
    const uint64_t size = builder.size_of(variable->getAllocatedType());
    llvm::Value* site = builder.site({.kind = SiteKind::Deallocation, .flags = kSiteEndsVariable});
    builder.hook("end_variable", {variable, builder.getInt64(std::min(size, kMostEndedBytes)), site});
  }
  // Without a start, it would tell the optimiser that an inlined function's variable stays dead.
  if (marker.hasFnAttr(kAddedMarker)) return replace(marker, nullptr);
  marker.removeFnAttr(kEndsVariable);
}

}  // namespace heddle
