// The entries of public methods and of a C library's functions, from which `heddle minimize` learns what a
// stress test called. Each is marked before inlining, while its parameters still have their source types.
#include <map>

#include "heddle/abi/wire.h"
#include "hooks.h"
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
  llvm::SmallVector<llvm::Value*> arguments = {builder.getInt32(kNoSite), nullptr};
  for (const llvm::DbgVariableRecord* record : records) {
    const llvm::DILocalVariable& parameter = *record->getVariable();
    const bool is_receiver = signature.parameters.empty() &&
                             (is_c ? points_to_structure(parameter.getType()) : parameter.isObjectPointer());
    if (parameter.isArtificial() && !is_receiver) continue;
    ValueShape& shape = signature.parameters.emplace_back(shape_of(parameter.getType()));
    arguments.push_back(word_of(builder, *record, shape));
    if (is_receiver && !shape.parts.empty()) shape.parts = {{.size = shape.parts.front().size}};
    signature.has_receiver |= is_receiver;
  }
  arguments[1] = builder.CreateGlobalString(wire::frame(signature), "heddle.signature");
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty(), builder.getPtrTy()},
                                       /*isVarArg=*/true);
  llvm::CallInst* entry =
      builder.CreateCall(function.getParent()->getOrInsertFunction(kEntryHook, type), arguments);
  entry->setDoesNotThrow();
  if (signature.has_receiver)
    entry->addFnAttr(llvm::Attribute::get(function.getContext(), kEntryHasReceiver));
}

void hook_entry(HookBuilder& builder, llvm::CallBase& entry) {
  // An iterator or a guard that never leaves its function is not under test, and belongs in registers.
  const llvm::Value* receiver =
      entry.hasFnAttr(kEntryHasReceiver) ? entry.getArgOperand(kFirstWord) : nullptr;
  if (receiver != nullptr && llvm::isa<llvm::AllocaInst>(receiver->stripInBoundsOffsets()) &&
      !builder.function().is_shared(receiver)) {
    return replace(entry, nullptr);
  }
  builder.enter_branch_on_flag("records_calls");
  entry.moveBefore(*builder.GetInsertBlock(), builder.GetInsertPoint());
  builder.SetInsertPoint(&entry);
  entry.setArgOperand(kSiteArgument, builder.site({SiteKind::Entry}));
}

}  // namespace heddle
