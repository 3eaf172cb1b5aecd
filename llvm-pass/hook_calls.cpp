// The shadow stack: calls push their site, and whatever can trap leaves its own on top.
#include "heddle/abi/library.h"
#include "hooks.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Intrinsics.h"
#include "models/model.h"
#include "selection.h"

namespace heddle {
namespace {

bool starts_with_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

bool deallocates(llvm::StringRef name) {
  return name == "free" || name == "realloc" || name == "reallocarray" ||
         starts_with_any(name, {"_ZdlPv", "_ZdaPv"});
}

bool allocates(llvm::StringRef name) {
  return name == "malloc" || name == "calloc" || name == "aligned_alloc" ||
         starts_with_any(name, {"_Znwm", "_Znam"});
}

// free and operator delete take a block, and at most its size and its alignment.
bool could_deallocate(const llvm::CallBase& call) {
  const auto* slot = llvm::dyn_cast<llvm::LoadInst>(call.getCalledOperand());
  const bool is_virtual =
      slot != nullptr &&
      slot->getPointerOperand()->stripInBoundsConstantOffsets()->getName().starts_with("vtable");
  return call.isIndirectCall() && !is_virtual && call.arg_size() > 0 && call.arg_size() <= 3 &&
         call.getArgOperand(0)->getType()->isPointerTy() &&
         llvm::all_of(llvm::drop_begin(call.args()),
                      [](const llvm::Use& use) { return use->getType()->isIntegerTy(); });
}

void hook_fiber_switch(HookBuilder& builder, llvm::CallBase& call, llvm::Value* site) {
  const auto step = [&](LibraryStep what) {
    builder.hook("library_step",
                 {builder.constant(what), llvm::ConstantPointerNull::get(builder.getPtrTy()), site});
  };
  step(LibraryStep::LeaveFiber);
  builder.SetInsertPoint(place_after(call));
  step(LibraryStep::ResumeFiber);
}

void redirect_library_call(llvm::CallBase& call, const llvm::Function& callee) {
  if (!callee.isDeclarationForLinker()) return;
  const auto* found = llvm::find_if(kLibraryFunctions, [&](const LibraryFunction& known) {
    return callee.getName() == llvm::StringRef(known.symbol);
  });
  if (found == std::end(kLibraryFunctions)) return;
  call.setCalledFunction(call.getModule()->getOrInsertFunction("__heddle_library_" + std::string(found->name),
                                                               call.getFunctionType()));
  if (callee.doesNotThrow()) call.setDoesNotThrow();
}

// Much of libc++'s std::string is inside its shared library. Such a method counts as one access to the string
// itself: a read if it is const, and otherwise a write.
void announce_libcxx_string(HookBuilder& builder, llvm::CallBase& call, const llvm::Function& callee) {
  constexpr uint64_t kStringBytes = 24;
  const llvm::StringRef name = callee.getName();
  const bool reads = name.starts_with("_ZNKSt3__112basic_stringI");
  const bool writes = name.starts_with("_ZNSt3__112basic_stringI") && !name.contains("2atEm");
  if (!(reads || writes) || !callee.isDeclarationForLinker() ||
      call.getAttributes().getParamDereferenceableBytes(0) != kStringBytes) {
    return;
  }
  builder.hook(reads ? "read_range" : "write_range",
               {call.getArgOperand(0), builder.getInt64(kStringBytes),
                builder.site({reads ? SiteKind::Read : SiteKind::Write})});
}

// A pure or const function is neither once it has hooks, in this unit or in another.
void forget_purity(llvm::CallBase& call, llvm::Function* callee) {
  call.removeFnAttr(llvm::Attribute::Memory);
  if (callee != nullptr && !callee->isIntrinsic()) callee->removeFnAttr(llvm::Attribute::Memory);
}

// Whether it could enter code that was built without the pass. The standard libraries do not count.
bool may_leave_instrumented_code(const llvm::CallBase& call) {
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (callee == nullptr) return true;
  const llvm::StringRef name = callee->getName();
  return !callee->isIntrinsic() && (callee->isDeclarationForLinker() || !is_instrumented(*callee)) &&
         !is_standard_library(*callee) && !allocates(name) && !deallocates(name) &&
         !starts_with_any(name, {"__", "pthread_", "sem_", "_ZN14heddle_harness", "_ZNK14heddle_harness"});
}

// It lets the driver tell apart the assertions of one function that say the same.
llvm::StringRef asserted_condition(const llvm::CallBase& call, llvm::StringRef name) {
  llvm::StringRef condition;
  if (name == "__assert_fail" && call.arg_size() > 0)
    llvm::getConstantStringInfo(call.getArgOperand(0), condition);
  return condition;
}

// Volatile, because the optimiser believes that malloc or a division cannot look at the shadow stack.
void store_for_runtime(HookBuilder& builder, llvm::Value* value, llvm::Value* address) {
  builder.CreateStore(value, address, /*isVolatile=*/true);
}

}  // namespace

void hook_call(HookBuilder& builder, llvm::CallBase& call) {
  auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  const llvm::StringRef name = callee != nullptr ? callee->getName() : "";
  forget_purity(call, callee);
  if (allocates(name) || deallocates(name)) {
    // Otherwise the optimiser may remove the pair, and with it a double free.
    call.removeFnAttr(llvm::Attribute::Builtin);
    call.addFnAttr(llvm::Attribute::NoBuiltin);
  }
  if (is_floating_point_control(name)) builder.hook("floating_point_control", {});
  // The callee takes over this function's frame, and nothing may follow the call.
  if (call.isMustTailCall()) return;
  const uint8_t result_flag = call.use_empty() ? 0 : kSiteResultUsed;
  const CallEffects effects = apply_models(builder, call, callee);
  const llvm::Intrinsic::ID intrinsic = call.getIntrinsicID();
  if (intrinsic == llvm::Intrinsic::coro_resume || intrinsic == llvm::Intrinsic::coro_destroy)
    hook_coroutine(builder, call);
  if (callee != nullptr) {
    announce_libcxx_string(builder, call, *callee);
    redirect_library_call(call, *callee);
  }

  llvm::Value* site = builder.site({.kind = deallocates(name) ? SiteKind::Deallocation : SiteKind::Call,
                                    .callee = name,
                                    .flags = static_cast<uint8_t>(effects.flags | result_flag),
                                    .object = asserted_condition(call, name)});
  if (may_leave_instrumented_code(call)) {
    builder.enter_branch_on_flag("watches_calls");
    builder.hook("call", {call.getCalledOperand(), site});
    builder.SetInsertPoint(&call);
  }
  if (could_deallocate(call)) {
    store_for_runtime(builder, call.getCalledOperand(),
                      call.getModule()->getOrInsertGlobal("__heddle_call_target", builder.getPtrTy()));
  }
  llvm::Value* frame = builder.function().frame(builder);
  store_for_runtime(builder, site, frame);
  store_for_runtime(builder, builder.CreateConstGEP1_32(builder.getInt32Ty(), frame, 1),
                    builder.function().frame_pointer());
  builder.function().restore_after(call, frame);
  if (effects.switches_fiber) hook_fiber_switch(builder, call, site);
}

void hook_trap(HookBuilder& builder, llvm::Instruction& trap) {
  llvm::Value* site = builder.site({SiteKind::Trap});
  store_for_runtime(builder, site, builder.function().frame(builder));
  // A crash here, instead of running into whatever code comes next.
  if (llvm::isa<llvm::UnreachableInst>(trap))
    builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::trap, {});
}

}  // namespace heddle
