#include "spelling.h"

#include <cstdlib>
#include <memory>

#include "debug_types.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"

namespace heddle {
namespace {

// Generated code can chain thousands of accesses, and nobody reads such a name.
constexpr unsigned kDeepestExpression = 24;

bool is_reserved(llvm::StringRef name) {
  return name.size() > 1 && name[0] == '_' && (name[1] == '_' || llvm::isUpper(name[1]));
}

// What goes before a member's name.
std::string selector(const Place& object) {
  if (object.text.empty() || object.text == "this") return "";
  return object.text + (object.behind_pointer ? "->" : ".");
}

Place select_member(Place object, llvm::StringRef name, const llvm::DIType* type) {
  object.type = type;
  if (name.empty() || is_reserved(name)) return object;
  object.starts_at_this |= object.text == "this";
  object.text = selector(object) + name.str();
  object.behind_pointer = false;
  object.shape += "." + name.str();
  return object;
}

Place parenthesised(Place place) {
  if (!place.text.empty()) place.text = "(" + place.spelling() + ")";
  place.starts_at_this = false;
  return place;
}

Place select_element(Place array, const std::string& index) {
  if (!array.behind_pointer) array.type = target_type(array.type);
  if (!array.text.empty()) array.text += "[" + index + "]";
  array.behind_pointer = false;
  array.shape += "[]";
  return array;
}

std::string base_name(const llvm::Function& function) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string symbol = function.getName().str();
  if (demangler.partialDemangle(symbol.c_str())) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionBaseName(nullptr, nullptr),
                                                         std::free);
  return name ? name.get() : symbol;
}

// The mutex that a std::lock_guard, unique_lock, shared_lock or scoped_lock was constructed from.
const llvm::Value* guarded_mutex(const llvm::Value& storage) {
  const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&storage);
  const auto* type = slot != nullptr ? llvm::dyn_cast<llvm::StructType>(slot->getAllocatedType()) : nullptr;
  if (type == nullptr || !type->hasName() || !type->getName().starts_with("class.std::") ||
      !(type->getName().contains("_lock") || type->getName().contains("lock_guard"))) {
    return nullptr;
  }
  for (const llvm::User* user : slot->users()) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call == nullptr || call->arg_size() < 2 || call->getArgOperand(0) != slot) continue;
    const llvm::StringRef callee = call->getCalledOperand()->getName();
    if (callee.contains("EC1") || callee.contains("EC2")) return call->getArgOperand(1);
  }
  return nullptr;
}

// The value that a variable starts with. A value's users are listed newest first.
const llvm::Value* initial_value(const llvm::Value& storage) {
  const llvm::Value* value = nullptr;
  for (const llvm::User* user : storage.users()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store != nullptr && store->getPointerOperand() == &storage) value = store->getValueOperand();
  }
  return value;
}

bool selects_member(const llvm::GetElementPtrInst& access) {
  return access.getSourceElementType()->isStructTy() && access.getNumIndices() == 2 &&
         access.hasAllConstantIndices();
}

}  // namespace

std::string Place::spelling() const {
  if (text.empty()) return text;
  if (behind_pointer) return "*" + text;
  // The storage of a reference holds an address, and is not the object that the name means.
  return is_reference(type) ? "&" + text : text;
}

Speller::Speller(llvm::Function& function)
    : function_(function), layout_(function.getParent()->getDataLayout()) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgDeclare()) variables_[record.getVariableLocationOp(0)] = record.getVariable();
      if (record.isDbgAssign()) variables_[record.getAddress()] = record.getVariable();
    }
  }
}

Place Speller::place_of(const llvm::Value* address) {
  if (!address->getType()->isPointerTy() || depth_ == kDeepestExpression) return {};
  // The empty entry also ends a cycle, as in `node = node->next`.
  if (auto [known, added] = places_.try_emplace(address); !added) return known->second;
  ++depth_;
  Place place = compute(address);
  --depth_;
  places_[address] = place;
  return place;
}

Place Speller::compute(const llvm::Value* address) {
  if (llvm::isa<llvm::AllocaInst, llvm::Argument>(address)) return variable(*address);
  if (llvm::isa<llvm::Constant>(address)) return global(*address);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(address)) return pointee(*load);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(address)) return call_result(*call);
  if (const auto* access = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) {
    return selects_member(*access) ? member(*access) : element(*access);
  }
  return {};
}

Place Speller::variable(const llvm::Value& storage) {
  if (const llvm::Value* mutex = guarded_mutex(storage)) return place_of(mutex);
  Place place;
  if (const llvm::DILocalVariable* declared = variables_.lookup(&storage)) {
    // Clang's own variables (__range1, __begin1) mean nothing to the reader.
    if (!is_reserved(declared->getName())) place.text = declared->getName();
    place.type = declared->getType();
  } else if (storage.getName().ends_with(".addr")) {
    place.text = storage.getName().rsplit('.').first;
  }
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&storage)) {
    place.parameter = static_cast<int>(parameter->getArgNo());
  } else if (const llvm::Value* value = initial_value(storage)) {
    place.parameter = place_of(value).parameter;
  }
  return place;
}

Place Speller::pointee(const llvm::LoadInst& load) {
  Place place = scalar_at(load.getPointerOperand());
  if (place.behind_pointer) place = parenthesised(std::move(place));
  place.behind_pointer = !is_reference(place.type);
  place.type = target_type(place.type);
  if (!place.shape.empty()) place.shape += "*";
  return place;
}

Place Speller::member(const llvm::GetElementPtrInst& access) {
  Place object = place_of(access.getPointerOperand());
  if (access.hasName()) {
    const llvm::StringRef name = without_suffix(access);
    // Clang's own steps, such as coerce.dive, have a dot in their name.
    if (name.contains('.')) return object;
    const llvm::DIDerivedType* declared = member_named(object.type, name);
    if (declared == nullptr) declared = member_named(object.type, access.getName());
    if (declared == nullptr) return select_member(std::move(object), name, nullptr);
    return select_member(std::move(object), declared->getName(), declared->getBaseType());
  }
  // Clang gives no name to a lambda's captures.
  if (object.text != "this") return object;
  llvm::APInt bytes(64, 0);
  access.accumulateConstantOffset(layout_, bytes);
  uint64_t offset = bytes.getZExtValue();
  const llvm::DIDerivedType* capture = member_at(object.type, offset);
  if (capture == nullptr) return object;
  return {.text = capture->getName() == "__this" ? "this" : capture->getName().str(),
          .shape = "",
          .type = capture->getBaseType()};
}

Place Speller::element(const llvm::GetElementPtrInst& access) {
  Place array = place_of(access.getPointerOperand());
  if (!access.getName().starts_with("arrayidx")) return array;
  return select_element(std::move(array), index_text(access.getOperand(access.getNumOperands() - 1)));
}

Place Speller::call_result(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr) return {};
  Place object = call.arg_empty() ? Place() : place_of(call.getArgOperand(0));
  if (callee->isIntrinsic()) return object;
  object.type = nullptr;
  const bool is_method = !callee->arg_empty() && callee->getArg(0)->getName() == "this";
  if (!is_method || object.text.empty()) return {.text = "", .shape = "", .parameter = object.parameter};

  const std::string name = base_name(*callee);
  if (object.behind_pointer && name.starts_with("operator")) object = parenthesised(std::move(object));
  if (name == "operator[]") return select_element(std::move(object), index_text(call.getArgOperand(1)));
  if (name.starts_with("operator")) {
    object.behind_pointer = true;
    object.shape += "*";
    return object;
  }
  object = select_member(std::move(object), name + "()", nullptr);
  object.behind_pointer = call.getRetDereferenceableBytes() == 0;
  return object;
}

// The members of a global are folded into a constant offset, so their names come from its type.
Place Speller::global(const llvm::Value& address) const {
  llvm::APInt bytes(64, 0);
  const auto* storage = llvm::dyn_cast<llvm::GlobalVariable>(
      address.stripAndAccumulateConstantOffsets(layout_, bytes, /*AllowNonInbounds=*/true));
  if (storage == nullptr || storage->hasPrivateLinkage()) return {};
  llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> declarations;
  storage->getDebugInfo(declarations);
  if (declarations.empty())
    return {.text = llvm::demangle(storage->getName()), .shape = storage->getName().str()};

  const llvm::DIGlobalVariable* declared = declarations[0]->getVariable();
  Place place{
      .text = declared->getName().str(), .shape = storage->getName().str(), .type = declared->getType()};
  // At offset 0 the whole and its first member are one value; a GEP on top of it will pick the member.
  uint64_t offset = bytes.getZExtValue();
  while (offset != 0) {
    if (const uint64_t stride = element_bytes(place.type)) {
      place = select_element(std::move(place), std::to_string(offset / stride));
      offset %= stride;
    } else if (const llvm::DIDerivedType* part = member_at(place.type, offset)) {
      if (is_reserved(part->getName())) break;
      place = select_member(std::move(place), part->getName(), part->getBaseType());
    } else {
      break;
    }
  }
  return place;
}

Place Speller::scalar_at(const llvm::Value* address) {
  Place place = place_of(address);
  if (!llvm::isa<llvm::Constant>(address)) return place;
  while (true) {
    uint64_t offset = 0;
    const llvm::DIDerivedType* first = member_at(place.type, offset);
    if (element_bytes(place.type) != 0) {
      place = select_element(std::move(place), "0");
    } else if (first != nullptr && !is_reserved(first->getName())) {
      place = select_member(std::move(place), first->getName(), first->getBaseType());
    } else {
      return place;
    }
  }
}

std::string Speller::index_text(const llvm::Value* index) {
  while (const auto* cast = llvm::dyn_cast<llvm::CastInst>(index)) index = cast->getOperand(0);
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(index)) {
    return llvm::toString(constant->getValue(), 10, /*Signed=*/true);
  }
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(index);
  // A key is passed by reference.
  const std::string text = place_of(load != nullptr ? load->getPointerOperand() : index).spelling();
  return text.empty() ? "..." : text;
}

// LLVM makes a repeated name unique with a number: the second `next` of a function may be `next7`. But `x2`
// beside `x` in the same structure is a member of its own.
llvm::StringRef Speller::without_suffix(const llvm::GetElementPtrInst& access) const {
  llvm::StringRef best = access.getName();
  for (llvm::StringRef stem = best; stem.size() > 1 && llvm::isDigit(stem.back());) {
    stem = stem.drop_back();
    const llvm::Value* first = function_.getValueSymbolTable()->lookup(stem);
    if (first == nullptr) continue;
    const auto* other = llvm::dyn_cast<llvm::GetElementPtrInst>(first);
    if (other != nullptr && selects_member(*other) &&
        other->getSourceElementType() == access.getSourceElementType()) {
      if (other->getOperand(2) == access.getOperand(2)) return stem;
    } else if (best == access.getName()) {
      best = stem;
    }
  }
  return best;
}

}  // namespace heddle
