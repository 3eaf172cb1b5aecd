#include "models/model.h"

#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace heddle {
namespace {

static_assert(static_cast<size_t>(LibraryState::End) <= LibraryStates::kCount);

class ModelIndex {
 public:
  ModelIndex() {
    for (const LibraryModels library :
         {boost_context_models(), cxx_library_models(), glib_models(), libc_memory_models(),
          libc_state_models(), pthread_models(), urcu_models()}) {
      for (const LibraryModel& model : library) add(model);
    }
  }

  llvm::SmallVector<const LibraryModel*, 2> find(llvm::StringRef function) const {
    llvm::SmallVector<const LibraryModel*, 2> found = by_name_.lookup(function);
    for (const auto& [pattern, model] : by_pattern_) {
      if (pattern.match(function) && !llvm::is_contained(found, model)) found.push_back(model);
    }
    return found;
  }

 private:
  void add(const LibraryModel& model) {
    for (const llvm::StringRef name : llvm::split(model.functions, ' ')) {
      if (name.find_first_of("*?[") == llvm::StringRef::npos) {
        by_name_[name].push_back(&model);
      } else {
        by_pattern_.emplace_back(llvm::cantFail(llvm::GlobPattern::create(name)), &model);
      }
    }
  }

  llvm::StringMap<llvm::SmallVector<const LibraryModel*, 2>> by_name_;
  std::vector<std::pair<llvm::GlobPattern, const LibraryModel*>> by_pattern_;
};

llvm::Constant* address_of_state(llvm::Module& module, LibraryState state) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Constant* states = module.getOrInsertGlobal(
      "__heddle_library_states", llvm::ArrayType::get(builder.getInt8Ty(), sizeof(LibraryStates)));
  return llvm::cast<llvm::Constant>(builder.CreateConstGEP1_64(
      builder.getInt8Ty(), states, static_cast<uint64_t>(state) * LibraryStates::kBytesOfEach));
}

void define_callback(llvm::Function& wrapper, llvm::Function& callback, llvm::ArrayRef<LibraryState> acquired,
                     LibraryState released) {
  llvm::Module& module = *wrapper.getParent();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", &wrapper));
  const llvm::FunctionCallee hook =
      module.getOrInsertFunction("__heddle_library_step", builder.getVoidTy(), builder.getInt32Ty(),
                                 builder.getPtrTy(), builder.getInt32Ty());
  const auto step = [&](LibraryStep what, LibraryState state) {
    builder.CreateCall(hook, {builder.getInt32(static_cast<uint32_t>(what)), address_of_state(module, state),
                              builder.getInt32(kNoSite)});
  };
  for (const LibraryState state : acquired) step(LibraryStep::Acquire, state);
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(wrapper.args()));
  llvm::Value* result = builder.CreateCall(&callback, arguments);
  step(LibraryStep::Release, released);
  wrapper.getReturnType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(result);
  wrapper.setUWTableKind(llvm::UWTableKind::Default);
}

}  // namespace

LibraryCall::Pointer LibraryCall::argument(unsigned index) const {
  if (index >= call_.arg_size() || !call_.getArgOperand(index)->getType()->isPointerTy()) return {};
  return {call_.getArgOperand(index), static_cast<int>(index)};
}

LibraryCall::Pointer LibraryCall::result() const {
  return {call_.getType()->isPointerTy() ? &call_ : nullptr};
}

LibraryCall::Pointer LibraryCall::state(LibraryState state, llvm::StringRef name) const {
  return {address_of_state(*call_.getModule(), state), kNoParameter, name};
}

LibraryCall::Pointer LibraryCall::member(Pointer object, uint64_t offset) const {
  if (object.value == nullptr) return {};
  llvm::Value* place = builder_.CreateConstGEP1_64(builder_.getInt8Ty(), object.value, offset);
  return {builder_.CreateLoad(builder_.getPtrTy(), place), object.operand};
}

LibraryCall::Pointer LibraryCall::beyond(Pointer object, uint64_t offset) const {
  if (object.value == nullptr) return {};
  llvm::Value* place = builder_.CreateConstGEP1_64(builder_.getInt8Ty(), object.value, offset);
  return {builder_.CreateSelect(builder_.CreateIsNull(object.value), object.value, place), object.operand};
}

LibraryCall::Pointer LibraryCall::only_if(llvm::Value* tested, bool is_null, Pointer pointer) const {
  if (tested == nullptr || !tested->getType()->isIntOrPtrTy() || pointer.value == nullptr) return {};
  llvm::Value* holds = is_null ? builder_.CreateIsNull(tested) : builder_.CreateIsNotNull(tested);
  pointer.value = builder_.CreateSelect(holds, pointer.value, nothing().value);
  return pointer;
}

llvm::Value* LibraryCall::count(unsigned index, uint64_t element_bytes) const {
  if (index >= call_.arg_size() || !call_.getArgOperand(index)->getType()->isIntegerTy()) return bytes(0);
  return builder_.CreateMul(builder_.CreateZExtOrTrunc(call_.getArgOperand(index), builder_.getInt64Ty()),
                            bytes(element_bytes));
}

llvm::Value* LibraryCall::site(SiteKind kind, Pointer subject) {
  return builder_.site({.kind = kind, .operand = subject.operand, .callee = callee_, .object = subject.name});
}

void LibraryCall::access(SiteKind kind, Pointer address, llvm::Value* size) {
  if (address.value == nullptr || llvm::isa<llvm::ConstantPointerNull>(address.value) ||
      !builder_.function().is_shared(address.value))
    return;
  size = builder_.CreateSelect(builder_.CreateIsNull(address.value), bytes(0), size);
  builder_.hook(kind == SiteKind::Read ? "read_range" : "write_range",
                {address.value, size, site(kind, address)});
}

void LibraryCall::reads_text(Pointer text, TextKind kind, llvm::Value* limit) {
  if (text.value == nullptr || !builder_.function().is_shared(text.value)) return;
  // Twice this many wide characters still fit the address space.
  constexpr uint64_t kNoLimit = uint64_t{1} << 44;
  builder_.hook("read_text", {text.value, builder_.constant(kind), limit != nullptr ? limit : bytes(kNoLimit),
                              site(SiteKind::Read, text)});
}

void LibraryCall::step(LibraryStep step, Pointer object) {
  if (object.value == nullptr) return;
  set_flag(kSiteIsModelled);
  const SiteKind kind = step == LibraryStep::UseMemoryResource ? SiteKind::Write : SiteKind::Call;
  builder_.hook("library_step", {builder_.constant(step), object.value, site(kind, object)});
}

void LibraryCall::allocates(Pointer block, llvm::Value* size) {
  if (block.value != nullptr) builder_.hook("library_block", {block.value, size});
}

void LibraryCall::calls_back(unsigned index, llvm::ArrayRef<LibraryState> acquired, LibraryState released) {
  auto* callback = llvm::dyn_cast_or_null<llvm::Function>(argument(index).value);
  if (callback == nullptr || callback->isVarArg()) return;
  auto* wrapper = llvm::Function::Create(callback->getFunctionType(), llvm::GlobalValue::InternalLinkage,
                                         "heddle.callback", call_.getModule());
  define_callback(*wrapper, *callback, acquired, released);
  call_.setArgOperand(index, wrapper);
}

void LibraryCall::returns() { builder_.SetInsertPoint(place_after(call_)); }

CallEffects apply_models(HookBuilder& builder, llvm::CallBase& call, const llvm::Function* callee) {
  static const ModelIndex index;
  const SourceFunction& caller = *builder.chain().back()->function;
  if (callee != nullptr ? !callee->isDeclarationForLinker() : !caller.in_library) return {};
  const llvm::StringRef name = callee != nullptr ? callee->getName() : "";
  LibraryCall described(builder, call, name);
  for (const LibraryModel* model : index.find(callee != nullptr ? name.str() : caller.name.str() + "()")) {
    model->describe(described);
    builder.SetInsertPoint(&call);
  }
  return described.effects();
}

}  // namespace heddle
