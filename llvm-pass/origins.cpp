#include "origins.h"

#include <string>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "markers.h"
#include "selection.h"

namespace heddle {
namespace {

// Calls carry their tag as an attribute: turning a call into an invoke keeps attributes and drops metadata.
constexpr llvm::StringLiteral kTag = "heddle.tag";

llvm::SmallVector<const llvm::Value*, 4> addresses_of(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return {call->arg_begin(), call->arg_end()};
  if (const llvm::Value* address = accessed_address(instruction)) return {address};
  return {};
}

unsigned subject_of(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    for (unsigned index = 0; index < call->arg_size(); ++index) {
      if (call->getArgOperand(index)->getType()->isPointerTy() &&
          !call->paramHasAttr(index, llvm::Attribute::StructRet)) {
        return index;
      }
    }
  }
  return 0;
}

// A call of the program's own function, or a memcpy, may mean a whole structure.
bool takes_whole_objects(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return false;
  const llvm::Function* callee = call->getCalledFunction();
  return callee == nullptr || !(is_standard_library(*callee) || callee->getName().starts_with("pthread_") ||
                                callee->getName().starts_with("sem_"));
}

// A __sync builtin is a seq_cst update in the IR. It is told from a builtin that takes an order by the
// temporary and the blocks that Clang makes for those. Its exchange only promises to acquire.
bool is_sync_builtin(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AtomicCmpXchgInst>(instruction)) {
    return llvm::none_of(llvm::successors(instruction.getParent()), [](const llvm::BasicBlock* block) {
      return block->getName().starts_with("cmpxchg.continue");
    });
  }
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (update == nullptr || update->getOperation() == llvm::AtomicRMWInst::Xchg) return false;
  const auto* operand = llvm::dyn_cast<llvm::LoadInst>(update->getValOperand());
  return operand == nullptr || !operand->getPointerOperand()->getName().starts_with(".atomictmp");
}

}  // namespace

bool is_standard_library(const llvm::Function& function) {
  // A specialisation of std::hash is the user's code.
  const llvm::DISubprogram* declaration = function.getSubprogram();
  if (declaration != nullptr && !declaration->getFilename().contains("c++/")) return false;
  llvm::StringRef name = function.getName();
  if (!name.consume_front("_Z")) return false;
  name = name.ltrim("ZNVKROL");
  return name.starts_with("S") || name.ltrim("0123456789").starts_with("__");
}

Origins::Origins(const llvm::Module& module) : metadata_kind_(module.getMDKindID(kTag)) {
  const llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr || !annotations->hasInitializer()) return;
  for (const llvm::Use& operand : annotations->getInitializer()->operands()) {
    const auto* annotation = llvm::cast<llvm::Constant>(operand);
    llvm::StringRef text;
    if (llvm::getConstantStringInfo(annotation->getOperand(1), text) && text == kRacesIgnored) {
      races_ignored_.insert(annotation->getOperand(0)->stripPointerCastsAndAliases());
    }
  }
}

void Origins::tag(llvm::Function& function) {
  const SourceFunction& source =
      functions_.emplace_back(SourceFunction{.name = strings_.save(function.getName()),
                                             .declaration = function.getSubprogram(),
                                             .in_library = is_standard_library(function),
                                             .races_ignored = races_ignored_.contains(&function)});
  const bool with_comparisons = function.hasFnAttribute(kHookComparisons) && !source.in_library;
  llvm::DenseSet<const llvm::Value*> registers;
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot != nullptr && llvm::isAllocaPromotable(slot)) registers.insert(slot);
  }

  Speller speller(function);
  ordinals_.clear();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const Operation operation = classify(instruction);
    if (operation == Operation::None || (operation == Operation::Comparison && !with_comparisons) ||
        registers.contains(accessed_address(instruction))) {
      continue;
    }
    set_tag(instruction, {.origin = &describe(instruction, source, speller), .inner = 0});
  }
}

const Origin& Origins::describe(const llvm::Instruction& instruction, const SourceFunction& function,
                                Speller& speller) {
  Origin& origin = origins_.emplace_back(Origin{.function = &function,
                                                .location = instruction.getDebugLoc().get(),
                                                .identity = 0,
                                                .operands = {},
                                                .subject = subject_of(instruction),
                                                .is_barrier = is_sync_builtin(instruction)});
  std::string key = function.name.str() + ' ';
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    // Not the opcode: a new local with a destructor turns the calls after it into invokes.
    if (const auto* callee = llvm::dyn_cast<llvm::GlobalValue>(call->getCalledOperand()))
      key += callee->getName();
  } else {
    key += instruction.getOpcodeName();
  }

  const bool whole = takes_whole_objects(instruction);
  for (const llvm::Value* address : addresses_of(instruction)) {
    const Place place = whole ? speller.place_of(address) : speller.scalar_at(address);
    if (origin.operands.size() == origin.subject) key += ' ' + place.shape;
    origin.operands.push_back(
        {.spelling = function.in_library ? "" : strings_.save(place.spelling()),
         .parameter = place.parameter,
         .is_whole_parameter = place.parameter != kNoParameter && place.shape.empty(),
         .is_member = !function.in_library && llvm::StringRef(place.shape).contains('.'),
         .starts_at_this = place.starts_at_this && place.parameter != kNoParameter});
  }
  const uint64_t look = llvm::xxh3_64bits(key);
  origin.identity = llvm::xxh3_64bits(key + ' ' + std::to_string(ordinals_[look]++));
  return origin;
}

void Origins::note_inlined(llvm::Instruction& copy, const llvm::Function& callee, const Origin& call) {
  const uint32_t tag = tag_of(copy);
  if (tag != 0 && links_[tag - 1].origin->function->name == callee.getName()) {
    set_tag(copy, {.origin = &call, .inner = tag});
  }
}

InlineChain Origins::chain_of(const llvm::Instruction& instruction) const {
  InlineChain chain;
  for (uint32_t tag = tag_of(instruction); tag != 0; tag = links_[tag - 1].inner) {
    chain.push_back(links_[tag - 1].origin);
  }
  return chain;
}

uint32_t Origins::tag_of(const llvm::Instruction& instruction) const {
  uint32_t tag = 0;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    llvm::to_integer(call->getAttributes().getFnAttr(kTag).getValueAsString(), tag);
  } else if (const llvm::MDNode* node = instruction.getMetadata(metadata_kind_)) {
    tag = llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue();
  }
  return tag;
}

void Origins::set_tag(llvm::Instruction& instruction, Link link) {
  links_.push_back(link);
  llvm::LLVMContext& context = instruction.getContext();
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    call->addFnAttr(llvm::Attribute::get(context, kTag, std::to_string(links_.size())));
  } else {
    llvm::Constant* tag = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), links_.size());
    instruction.setMetadata(metadata_kind_,
                            llvm::MDNode::getDistinct(context, llvm::ConstantAsMetadata::get(tag)));
  }
}

void Origins::remove_tag(llvm::Instruction& instruction) const {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    call->removeFnAttr(kTag);
  } else {
    instruction.setMetadata(metadata_kind_, nullptr);
  }
}

}  // namespace heddle
