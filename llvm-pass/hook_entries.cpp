// The entries of public methods and of a C library's functions, from which `heddle minimize` learns what a
// stress test called, and their returns, from which it learns where each id and handle came from. Each is
// marked before inlining, while its parameters still have their source types.
#include <map>

#include "heddle/abi/wire.h"
#include "hooks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "markers.h"
#include "shapes.h"

namespace heddle {
namespace {

constexpr unsigned kSiteArgument = 0;
constexpr unsigned kFirstWord = 2;

bool points_to_structure(const llvm::DIType* type) {
  const auto* pointer = llvm::dyn_cast_or_null<llvm::DIDerivedType>(plain_type(type));
  return pointer != nullptr && pointer->getTag() == llvm::dwarf::DW_TAG_pointer_type &&
         llvm::isa_and_nonnull<llvm::DICompositeType>(plain_type(pointer->getBaseType()));
}

bool is_public_method(const llvm::DISubprogram& definition) {
  const auto* owner = llvm::dyn_cast_or_null<llvm::DICompositeType>(definition.getScope());
  const llvm::DISubprogram* method = definition.getDeclaration();
  if (owner == nullptr || method == nullptr || owner->getName().empty()) return false;
  return method->isPublic() || (owner->getTag() != llvm::dwarf::DW_TAG_class_type && !method->isPrivate() &&
                                !method->isProtected());
}

// It returns a structure's address or takes one first, and other units can call it.
bool is_c_interface(const llvm::Function& function, const llvm::DISubprogram& definition) {
  if (function.getName().starts_with("_Z") || definition.getType() == nullptr) return false;
  if (function.hasLocalLinkage() && !definition.getFilename().ends_with(".h")) return false;
  const llvm::DITypeRefArray types = definition.getType()->getTypeArray();
  return (types.size() > 0 && points_to_structure(types[0])) ||
         (types.size() > 1 && points_to_structure(types[1]));
}

std::vector<llvm::DbgVariableRecord*> parameter_records(llvm::Function& function) {
  std::map<unsigned, llvm::DbgVariableRecord*> records;
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (!record.isDbgValue() && record.getVariable()->isParameter() && record.getAddress() != nullptr) {
        records.emplace(record.getVariable()->getArg(), &record);
      }
    }
  }
  const auto found = llvm::make_second_range(records);
  return {found.begin(), found.end()};
}

llvm::Value* load_unwatched(llvm::IRBuilder<>& builder, llvm::AllocaInst& slot) {
  llvm::LoadInst* value = builder.CreateLoad(slot.getAllocatedType(), &slot);
  value->setNoSanitizeMetadata();
  return value;
}

// A number or a pointer is passed as it is, so that its slot can still become a register.
llvm::Value* word_of(llvm::IRBuilder<>& builder, const llvm::DbgVariableRecord& record, ValueShape& shape) {
  auto* slot = llvm::dyn_cast<llvm::AllocaInst>(record.getAddress());
  llvm::Type* type = slot != nullptr ? slot->getAllocatedType() : nullptr;
  const bool is_indirect = record.getExpression()->startsWithDeref();
  if (slot != nullptr && type->isPointerTy() && !is_indirect) return load_unwatched(builder, *slot);
  if (slot != nullptr && !is_indirect && shape.kind == ShapeKind::Opaque) return builder.getInt64(0);
  if (slot != nullptr && (type->isIntegerTy() || type->isFloatingPointTy())) {
    llvm::Type* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    return builder.CreateZExtOrTrunc(builder.CreateBitCast(load_unwatched(builder, *slot), bits),
                                     builder.getInt64Ty());
  }
  shape = {.kind = ShapeKind::Reference, .parts = {shape}};
  return slot != nullptr && is_indirect ? load_unwatched(builder, *slot) : record.getAddress();
}

llvm::CallInst* create_marker(llvm::IRBuilder<>& builder, const Signature& signature,
                              llvm::ArrayRef<llvm::Value*> words) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  builder.SetCurrentDebugLocation(llvm::DILocation::get(
      function.getContext(), function.getSubprogram()->getLine(), 0, function.getSubprogram()));
  llvm::SmallVector<llvm::Value*> arguments = {
      builder.getInt32(kNoSite), builder.CreateGlobalString(wire::frame(signature), "heddle.signature")};
  arguments.append(words.begin(), words.end());
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty(), builder.getPtrTy()},
                                       /*isVarArg=*/true);
  llvm::CallInst* marker =
      builder.CreateCall(function.getParent()->getOrInsertFunction(kEntryHook, type), arguments);
  marker->setDoesNotThrow();
  return marker;
}

// An id has a typedef of its own.
bool may_be_handle(const llvm::DIType* type, const ValueShape& shape) {
  if (shape.kind != ShapeKind::Signed && shape.kind != ShapeKind::Unsigned)
    return shape.kind == ShapeKind::Pointer || shape.kind == ShapeKind::Optional || !shape.mask.empty();
  const llvm::StringRef name = type->getName();
  return type->getTag() == llvm::dwarf::DW_TAG_typedef && !name.contains("size") &&
         !name.starts_with("int") && !name.starts_with("uint");
}

llvm::Value* result_word(llvm::IRBuilder<>& builder, llvm::Function& function, llvm::Value* result,
                         bool in_memory) {
  if (result == nullptr) return function.getArg(0);
  if (!in_memory)
    return result->getType()->isPointerTy() ? result
                                            : builder.CreateZExtOrTrunc(result, builder.getInt64Ty());
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::AllocaInst* copy = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(result->getType());
  builder.CreateStore(result, copy)->setNoSanitizeMetadata();
  return copy;
}

void mark_returns(llvm::Function& function) {
  const llvm::DISubroutineType* type = function.getSubprogram()->getType();
  const llvm::DIType* result =
      type == nullptr || type->getTypeArray().size() == 0 ? nullptr : type->getTypeArray()[0];
  const ValueShape shape = shape_of(result);
  const bool is_indirect = !function.arg_empty() && function.getArg(0)->hasStructRetAttr();
  if (result == nullptr || !may_be_handle(result, shape) ||
      (function.getReturnType()->isVoidTy() && !is_indirect))
    return;
  const bool in_memory = llvm::isa<llvm::DICompositeType>(plain_type(result));
  if (!in_memory && !function.getReturnType()->isIntOrPtrTy()) return;
  const Signature signature = {
      .parameters = {in_memory ? ValueShape{.kind = ShapeKind::Reference, .parts = {shape}} : shape},
      .is_return = true};
  for (llvm::BasicBlock& block : function) {
    auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
    if (exit == nullptr || block.getTerminatingMustTailCall() != nullptr) continue;
    llvm::IRBuilder<> builder(exit);
    create_marker(builder, signature, result_word(builder, function, exit->getReturnValue(), in_memory));
  }
}

// Not a constructor, nor an operator, as most calls on an iterator are.
bool may_use_handle(const llvm::DISubprogram& definition) {
  const llvm::StringRef name = definition.getName();
  return !name.starts_with("operator") &&
         name.split('<').first != definition.getScope()->getName().split('<').first;
}

}  // namespace

void mark_entry(llvm::Function& function) {
  const llvm::DISubprogram* definition = function.getSubprogram();
  // A harness knows its own calls.
  if (definition == nullptr || function.hasFnAttribute(kHookComparisons) || function.isPresplitCoroutine() ||
      definition->getUnit()->getEmissionKind() != llvm::DICompileUnit::FullDebug) {
    return;
  }
  const bool is_c = is_c_interface(function, *definition);
  if (!is_c && (is_standard_library(function) || !is_public_method(*definition))) return;
  const std::vector<llvm::DbgVariableRecord*> records = parameter_records(function);
  // Only a thunk has arguments and no parameters; the method that it leads to is marked.
  if (records.empty() && function.arg_size() > (function.hasStructRetAttr() ? 1 : 0)) return;

  // The code that stores the parameters has no location.
  llvm::IRBuilder<> builder(
      &*llvm::find_if(function.getEntryBlock(), [](const llvm::Instruction& instruction) {
        return instruction.getDebugLoc() || instruction.isTerminator();
      }));
  builder.SetCurrentDebugLocation(
      llvm::DILocation::get(function.getContext(), definition->getLine(), 0, function.getSubprogram()));
  Signature signature;
  llvm::SmallVector<llvm::Value*> words;
  for (const llvm::DbgVariableRecord* record : records) {
    const llvm::DILocalVariable& parameter = *record->getVariable();
    const bool is_receiver = signature.parameters.empty() &&
                             (is_c ? points_to_structure(parameter.getType()) : parameter.isObjectPointer());
    if (parameter.isArtificial() && !is_receiver) continue;
    ValueShape& shape = signature.parameters.emplace_back(shape_of(parameter.getType()));
    words.push_back(word_of(builder, *record, shape));
    if (is_receiver && !shape.parts.empty())
      shape.parts = {{.size = shape.parts.front().size, .mask = shape.parts.front().mask}};
    signature.has_receiver |= is_receiver;
  }
  llvm::CallInst* entry = create_marker(builder, signature, words);
  mark_returns(function);
  if (!signature.has_receiver) return;
  entry->addFnAttr(llvm::Attribute::get(function.getContext(), kEntryHasReceiver));
  const std::vector<ValueShape>& receiver = signature.parameters.front().parts;
  if (!is_c && !receiver.empty() && receiver.front().mask.size() >= sizeof(void*) &&
      may_use_handle(*definition)) {
    entry->addFnAttr(llvm::Attribute::get(function.getContext(), kEntryHandleSize,
                                          std::to_string(receiver.front().mask.size())));
  }
}

void hook_entry(HookBuilder& builder, llvm::CallBase& entry) {
  llvm::Value* receiver = entry.hasFnAttr(kEntryHasReceiver) ? entry.getArgOperand(kFirstWord) : nullptr;
  const bool is_local = receiver != nullptr &&
                        llvm::isa<llvm::AllocaInst>(receiver->stripInBoundsOffsets()) &&
                        !builder.function().is_shared(receiver);
  // What never leaves its function is not under test, and belongs in registers. But it may be a handle.
  uint64_t size = 0;
  if (is_local && !llvm::to_integer(entry.getFnAttr(kEntryHandleSize).getValueAsString(), size))
    return replace(entry, nullptr);
  builder.enter_branch_on_flag("records_calls");
  entry.moveBefore(*builder.GetInsertBlock(), builder.GetInsertPoint());
  builder.SetInsertPoint(&entry);
  entry.setArgOperand(kSiteArgument, builder.site({SiteKind::Entry}));
  if (!is_local) return;
  llvm::BasicBlock& first = entry.getFunction()->getEntryBlock();
  llvm::Value* copy =
      llvm::IRBuilder<>(&first, first.begin()).CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), size));
  builder.CreateMemCpy(copy, {}, receiver, {}, size);
  entry.setArgOperand(kFirstWord,
                      builder.CreateOr(builder.CreatePtrToInt(copy, builder.getInt64Ty()), kLocalReceiver));
}

}  // namespace heddle
