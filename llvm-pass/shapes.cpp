#include "shapes.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace heddle {
namespace {

namespace dwarf = llvm::dwarf;

constexpr unsigned kDeepestShape = 4;
constexpr size_t kMostMembers = 8;
constexpr size_t kMostEnumerators = 64;
constexpr int64_t kWordBytes = 8;

ValueShape nested_shape(const llvm::DIType* type, unsigned depth);

ValueShape number_shape(const llvm::DIBasicType& type) {
  const uint64_t bits = type.getSizeInBits();
  if (bits == 0 || bits > 64) return {};
  switch (type.getEncoding()) {
    case dwarf::DW_ATE_float: return {.kind = bits >= 32 ? ShapeKind::Floating : ShapeKind::Opaque};
    case dwarf::DW_ATE_complex_float: return {};
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return {.kind = ShapeKind::Signed};
    default: return {.kind = ShapeKind::Unsigned};
  }
}

ValueShape enumeration_shape(const llvm::DICompositeType& type) {
  if (type.getSizeInBits() == 0 || type.getSizeInBits() > 64) return {};
  ValueShape shape{.kind = ShapeKind::Enumeration};
  for (const llvm::DINode* element : type.getElements()) {
    const auto* enumerator = llvm::dyn_cast<llvm::DIEnumerator>(element);
    if (enumerator == nullptr || shape.parts.size() == kMostEnumerators) break;
    const llvm::APInt bits = enumerator->getValue().zextOrTrunc(type.getSizeInBits());
    shape.parts.push_back({.extra = bits.getSExtValue(), .name = enumerator->getName().str()});
  }
  return shape;
}

ValueShape pointer_shape(const llvm::DIDerivedType& type, unsigned depth) {
  const llvm::DIType* target = plain_type(type.getBaseType());
  switch (type.getTag()) {
    case dwarf::DW_TAG_pointer_type:
      if (target != nullptr && target->getName() == "char") return {.kind = ShapeKind::CString};
      return {.kind = ShapeKind::Pointer, .parts = {nested_shape(target, depth + 1)}};
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type:
      return {.kind = ShapeKind::Reference, .parts = {nested_shape(target, depth)}};
    default: return {};
  }
}

// The innermost namespace, which tells the library and its ABI; empty outside std.
llvm::StringRef standard_namespace(const llvm::DIType& type) {
  const llvm::DIScope* outermost = type.getScope();
  if (!llvm::isa_and_nonnull<llvm::DINamespace>(outermost)) return "";
  while (llvm::isa_and_nonnull<llvm::DINamespace>(outermost->getScope())) outermost = outermost->getScope();
  return outermost->getName() == "std" ? type.getScope()->getName() : "";
}

ValueShape element_shape(const llvm::DICompositeType& type, unsigned depth) {
  const llvm::DITemplateParameterArray parameters = type.getTemplateParams();
  return parameters.empty() ? ValueShape() : nested_shape(parameters[0]->getType(), depth + 1);
}

ValueShape record_shape(const llvm::DICompositeType& type, unsigned depth, bool private_members_too) {
  ValueShape shape{.kind = ShapeKind::Record};
  for (const llvm::DINode* element : type.getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (member == nullptr || member->getTag() != dwarf::DW_TAG_member || member->isStaticMember()) continue;
    const bool is_public = member->isPublic() || (type.getTag() == dwarf::DW_TAG_structure_type &&
                                                  !member->isPrivate() && !member->isProtected());
    if (!(is_public || private_members_too) || member->isBitField() || shape.parts.size() == kMostMembers) {
      return {};
    }
    ValueShape& part = shape.parts.emplace_back(nested_shape(member->getBaseType(), depth + 1));
    part.offset += member->getOffsetInBits() / 8;
  }
  return shape.parts.empty() ? ValueShape() : shape;
}

// By name and known layout, because a unit mostly has no more than a declaration of these.
ValueShape standard_shape(const llvm::DICompositeType& type, llvm::StringRef space, unsigned depth) {
  const llvm::StringRef name = type.getName();
  const auto of_elements = [&](ShapeKind kind) {
    return ValueShape{.kind = kind, .extra = kWordBytes, .parts = {element_shape(type, depth)}};
  };
  if (name.starts_with("basic_string<char,") && space == "__cxx11") {
    return {.kind = ShapeKind::Text, .extra = kWordBytes};
  }
  if (name.starts_with("basic_string_view<char,")) {
    const bool size_first = space == "std";
    return {.kind = ShapeKind::Text,
            .offset = size_first ? uint32_t{kWordBytes} : 0,
            .extra = size_first ? -kWordBytes : kWordBytes};
  }
  if (name.starts_with("shared_ptr<") || name.starts_with("weak_ptr<") ||
      (name.starts_with("unique_ptr<") && name.contains("default_delete<"))) {
    return of_elements(ShapeKind::Pointer);
  }
  if (name.starts_with("vector<") && !name.starts_with("vector<bool,")) return of_elements(ShapeKind::Range);
  if ((name.starts_with("initializer_list<") || name.starts_with("span<")) && type.getSizeInBits() == 128) {
    return of_elements(ShapeKind::Span);
  }
  if (name.starts_with("optional<")) {
    ValueShape shape = of_elements(ShapeKind::Optional);
    shape.extra = shape.parts.front().size;
    return shape.extra == 0 ? ValueShape() : shape;
  }
  if (name.starts_with("pair<") || name.starts_with("duration<")) return record_shape(type, depth, true);
  return {};
}

ValueShape composite_shape(const llvm::DICompositeType& type, unsigned depth) {
  if (type.getTag() == dwarf::DW_TAG_enumeration_type) return enumeration_shape(type);
  if (type.getTag() != dwarf::DW_TAG_structure_type && type.getTag() != dwarf::DW_TAG_class_type) return {};
  const llvm::StringRef space = standard_namespace(type);
  return space.empty() ? record_shape(type, depth, false) : standard_shape(type, space, depth);
}

void mark_members(const llvm::DIType* type, uint64_t offset, std::string& mask) {
  type = plain_type(type);
  if (type == nullptr) return;
  const auto* record = llvm::dyn_cast<llvm::DICompositeType>(type);
  const bool has_members =
      record != nullptr && !record->isForwardDecl() &&
      (record->getTag() == dwarf::DW_TAG_structure_type || record->getTag() == dwarf::DW_TAG_class_type);
  if (!has_members) {
    // A pointer, or the first word of a class that is only declared here, such as a smart pointer.
    const bool is_word = type->getSizeInBits() == 0 || (record != nullptr && record->isForwardDecl());
    const uint64_t end =
        std::min<uint64_t>(offset + (is_word ? kWordBytes : type->getSizeInBits() / 8), mask.size());
    for (; offset < end; ++offset) mask[offset] = '\xff';
    return;
  }
  for (const llvm::DINode* element : record->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (member == nullptr || member->isStaticMember() || member->isBitField() || member->isVirtual())
      continue;
    if (member->getTag() == dwarf::DW_TAG_member || member->getTag() == dwarf::DW_TAG_inheritance)
      mark_members(member->getBaseType(), offset + (member->getOffsetInBits() / 8), mask);
  }
}

std::string mask_of(const llvm::DICompositeType& type) {
  constexpr uint64_t kLargestHandle = 64;
  const uint64_t size = type.getSizeInBits() / 8;
  if (size > kLargestHandle || !standard_namespace(type).empty()) return {};
  std::string mask(size, '\0');
  mark_members(&type, 0, mask);
  return mask;
}

ValueShape nested_shape(const llvm::DIType* type, unsigned depth) {
  type = plain_type(type);
  if (type == nullptr) return {};
  ValueShape shape;
  if (const auto* number = llvm::dyn_cast<llvm::DIBasicType>(type)) {
    shape = number_shape(*number);
  } else if (const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type)) {
    // A pointer in a structure may lead through the whole program, so only its address counts.
    shape = pointer_shape(*derived, depth == 0 ? 0 : kDeepestShape);
  } else if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type)) {
    if (depth < kDeepestShape) shape = composite_shape(*composite, depth);
    const bool is_object = shape.kind == ShapeKind::Opaque || shape.kind == ShapeKind::Record;
    if (depth <= 2 && is_object) shape.mask = mask_of(*composite);
  }
  shape.size = type->getSizeInBits() / 8;
  return shape;
}

}  // namespace

const llvm::DIType* plain_type(const llvm::DIType* type) {
  while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    const dwarf::Tag tag = derived->getTag();
    if (tag != dwarf::DW_TAG_typedef && tag != dwarf::DW_TAG_const_type &&
        tag != dwarf::DW_TAG_volatile_type && tag != dwarf::DW_TAG_restrict_type) {
      break;
    }
    type = derived->getBaseType();
  }
  return type;
}

ValueShape shape_of(const llvm::DIType* type) { return nested_shape(type, 0); }

}  // namespace heddle
