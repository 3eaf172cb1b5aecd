#include "debug_types.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace heddle {
namespace {

namespace dwarf = llvm::dwarf;

const llvm::DIType* unqualified(const llvm::DIType* type) {
  while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    switch (derived->getTag()) {
      case dwarf::DW_TAG_typedef:
      case dwarf::DW_TAG_const_type:
      case dwarf::DW_TAG_volatile_type:
      case dwarf::DW_TAG_restrict_type:
      case dwarf::DW_TAG_atomic_type: type = derived->getBaseType(); break;
      default: return type;
    }
  }
  return type;
}

// Data members and base classes.
llvm::SmallVector<const llvm::DIDerivedType*> parts_of(const llvm::DIType* type) {
  llvm::SmallVector<const llvm::DIDerivedType*> parts;
  if (const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(unqualified(type))) {
    for (const llvm::DINode* node : composite->getElements()) {
      const auto* part = llvm::dyn_cast_or_null<llvm::DIDerivedType>(node);
      if (part != nullptr && !part->isStaticMember()) parts.push_back(part);
    }
  }
  return parts;
}

}  // namespace

bool is_reference(const llvm::DIType* type) {
  type = unqualified(type);
  return type != nullptr && (type->getTag() == dwarf::DW_TAG_reference_type ||
                             type->getTag() == dwarf::DW_TAG_rvalue_reference_type);
}

const llvm::DIType* target_type(const llvm::DIType* type) {
  type = unqualified(type);
  if (const auto* pointer = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) return pointer->getBaseType();
  const auto* array = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  return array != nullptr && array->getTag() == dwarf::DW_TAG_array_type ? array->getBaseType() : nullptr;
}

uint64_t element_bytes(const llvm::DIType* type) {
  const auto* array = llvm::dyn_cast_or_null<llvm::DICompositeType>(unqualified(type));
  if (array == nullptr || array->getTag() != dwarf::DW_TAG_array_type) return 0;
  const llvm::DIType* element = unqualified(array->getBaseType());
  return element != nullptr && array->getElements().size() == 1 ? element->getSizeInBits() / 8 : 0;
}

const llvm::DIDerivedType* member_named(const llvm::DIType* type, llvm::StringRef name) {
  for (const llvm::DIDerivedType* part : parts_of(type)) {
    if (part->getName() == name) return part;
    // A base class, or an anonymous structure.
    if (!part->getName().empty()) continue;
    if (const llvm::DIDerivedType* inner = member_named(part->getBaseType(), name)) return inner;
  }
  return nullptr;
}

const llvm::DIDerivedType* member_at(const llvm::DIType* type, uint64_t& offset) {
  type = unqualified(type);
  if (type == nullptr || type->getTag() == dwarf::DW_TAG_union_type) return nullptr;
  for (const llvm::DIDerivedType* part : parts_of(type)) {
    const uint64_t start = part->getOffsetInBits() / 8;
    if (offset < start || part->isVirtual()) continue;
    uint64_t within = offset - start;
    const llvm::DIDerivedType* found = nullptr;
    if (part->getName().empty()) {
      found = member_at(part->getBaseType(), within);
    } else if (within * 8 < part->getSizeInBits()) {
      found = part;
    }
    if (found != nullptr) {
      offset = within;
      return found;
    }
  }
  return nullptr;
}

}  // namespace heddle
