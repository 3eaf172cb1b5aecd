// Atomic operations, which the runtime performs itself.
#include <optional>

#include "heddle/abi/trace.h"
#include "hooks.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "models/model.h"

namespace heddle {
namespace {

std::optional<AtomicUpdate> atomic_update(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case llvm::AtomicRMWInst::Xchg: return AtomicUpdate::Exchange;
    case llvm::AtomicRMWInst::Add: return AtomicUpdate::Add;
    case llvm::AtomicRMWInst::Sub: return AtomicUpdate::Subtract;
    case llvm::AtomicRMWInst::And: return AtomicUpdate::And;
    case llvm::AtomicRMWInst::Nand: return AtomicUpdate::Nand;
    case llvm::AtomicRMWInst::Or: return AtomicUpdate::Or;
    case llvm::AtomicRMWInst::Xor: return AtomicUpdate::Xor;
    case llvm::AtomicRMWInst::Max: return AtomicUpdate::SignedMax;
    case llvm::AtomicRMWInst::Min: return AtomicUpdate::SignedMin;
    case llvm::AtomicRMWInst::UMax: return AtomicUpdate::UnsignedMax;
    case llvm::AtomicRMWInst::UMin: return AtomicUpdate::UnsignedMin;
    default: return std::nullopt;
  }
}

struct Exchange {
  llvm::Value* previous;
  llvm::Value* exchanged;
};

// The operations on one atomic object. Up to 8 bytes, values travel in registers; above that, in memory.
class AtomicObject {
 public:
  AtomicObject(HookBuilder& builder, llvm::Value* address, llvm::Type* type)
      : builder_(builder), address_(address), type_(type), size_(builder.size_of(type)) {}

  llvm::Value* load(MemoryOrder order) {
    llvm::Value* site = builder_.site({SiteKind::AtomicLoad});
    if (!is_wide()) {
      announce(EventKind::AtomicLoad, site);
      return from_word(
          builder_.hook("atomic_load", {address_, size(), builder_.constant(order), site}, word()));
    }
    llvm::Value* result = temporary();
    builder_.hook("atomic_load_wide", {size(), address_, result, builder_.constant(order), site});
    return builder_.CreateLoad(type_, result);
  }

  void store(llvm::Value* value, MemoryOrder order) {
    llvm::Value* site = builder_.site({SiteKind::AtomicStore});
    if (is_wide()) {
      builder_.hook("atomic_store_wide",
                    {size(), address_, to_memory(value), builder_.constant(order), site});
    } else {
      announce(EventKind::AtomicStore, site);
      builder_.hook("atomic_store", {address_, size(), to_word(value), builder_.constant(order), site});
    }
  }

  Exchange compare_exchange(llvm::Value* expected, llvm::Value* desired, MemoryOrder success,
                            MemoryOrder failure, bool weak) {
    llvm::Value* site = builder_.site({SiteKind::AtomicUpdate});
    if (is_wide()) {
      llvm::Value* previous = to_memory(expected);
      llvm::Value* exchanged = builder_.hook("atomic_compare_exchange_wide",
                                             {size(), address_, previous, to_memory(desired),
                                              builder_.constant(success), builder_.constant(failure), site},
                                             builder_.getInt32Ty());
      return {builder_.CreateLoad(type_, previous), builder_.CreateIsNotNull(exchanged)};
    }
    announce(EventKind::AtomicUpdate, site);
    const ExchangeRules rules{static_cast<uint8_t>(success), static_cast<uint8_t>(failure),
                              static_cast<uint16_t>(weak)};
    llvm::Value* result = builder_.hook("atomic_compare_exchange",
                                        {address_, size(), to_word(expected), to_word(desired),
                                         builder_.constant(llvm::bit_cast<uint32_t>(rules)), site},
                                        llvm::StructType::get(word(), word()));
    return {from_word(builder_.CreateExtractValue(result, 0)),
            builder_.CreateIsNotNull(builder_.CreateExtractValue(result, 1))};
  }

  llvm::Value* update(llvm::AtomicRMWInst& instruction) {
    const std::optional<AtomicUpdate> operation = atomic_update(instruction.getOperation());
    if (!operation || (is_wide() && operation != AtomicUpdate::Exchange)) return update_in_loop(instruction);
    llvm::Value* site = builder_.site({SiteKind::AtomicUpdate});
    const bool must_release = instruction.getOrdering() == llvm::AtomicOrdering::Monotonic &&
                              llvm::any_of(builder_.chain(), [](const Origin* origin) {
                                return releases_despite_order(origin->function->name);
                              });
    llvm::Value* order =
        builder_.constant(must_release ? MemoryOrder::Release : memory_order(instruction.getOrdering()));
    llvm::Value* operand = instruction.getValOperand();
    if (!is_wide()) {
      announce(EventKind::AtomicUpdate, site);
      return from_word(builder_.hook(
          "atomic_update", {address_, size(), builder_.constant(*operation), to_word(operand), order, site},
          word()));
    }
    llvm::Value* result = temporary();
    builder_.hook("atomic_exchange_wide", {size(), address_, to_memory(operand), result, order, site});
    return builder_.CreateLoad(type_, result);
  }

 private:
  void announce(EventKind intent, llvm::Value* site) {
    builder_.hook("announce", {address_, site, builder_.constant(intent)});
  }

  // As the processor would: it has no instruction for these either.
  llvm::Value* update_in_loop(llvm::AtomicRMWInst& instruction) {
    llvm::Value* initial = load(MemoryOrder::Relaxed);
    llvm::BasicBlock* before = instruction.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&instruction);
    auto* loop = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);

    builder_.SetInsertPoint(loop);
    llvm::PHINode* expected = builder_.CreatePHI(type_, 2);
    llvm::Value* desired = llvm::buildAtomicRMWValue(instruction.getOperation(), builder_, expected,
                                                     instruction.getValOperand());
    const Exchange result = compare_exchange(expected, desired, memory_order(instruction.getOrdering()),
                                             MemoryOrder::Relaxed, /*weak=*/false);
    builder_.CreateCondBr(result.exchanged, after, loop);
    expected->addIncoming(initial, before);
    expected->addIncoming(result.previous, loop);
    return expected;
  }

  bool is_wide() const { return size_ > sizeof(uint64_t); }
  llvm::Type* word() const { return builder_.getInt64Ty(); }
  llvm::Value* size() const { return builder_.getIntN(is_wide() ? 64 : 32, size_); }

  llvm::Value* to_word(llvm::Value* value) const {
    return builder_.CreateZExt(builder_.CreateBitOrPointerCast(value, builder_.getIntNTy(size_ * 8)), word());
  }

  llvm::Value* from_word(llvm::Value* value) const {
    return builder_.CreateBitOrPointerCast(builder_.CreateTrunc(value, builder_.getIntNTy(size_ * 8)), type_);
  }

  llvm::Value* temporary() const {
    llvm::BasicBlock& entry = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type_);
  }

  llvm::Value* to_memory(llvm::Value* value) const {
    llvm::Value* slot = temporary();
    builder_.CreateStore(value, slot);
    return slot;
  }

  HookBuilder& builder_;
  llvm::Value* address_;
  llvm::Type* type_;
  uint64_t size_;
};

// The wide hooks have the parameters of libatomic's functions, and then the site.
llvm::Value* hook_libatomic(HookBuilder& builder, llvm::CallBase& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName().drop_front(2);
  SiteKind kind = SiteKind::AtomicUpdate;
  if (name == "atomic_load") kind = SiteKind::AtomicLoad;
  if (name == "atomic_store") kind = SiteKind::AtomicStore;
  llvm::SmallVector<llvm::Value*, 8> arguments(call.args());
  arguments.push_back(builder.site({kind}));
  const bool is_void = call.getType()->isVoidTy();
  // The other operands are in memory too, and are accessed plainly.
  const auto announce_operand = [&](SiteKind access, int operand, llvm::Value* size) {
    announce_access(builder, access, call.getArgOperand(operand), size, operand);
  };
  llvm::Value* size = call.getArgOperand(0);
  announce_operand(kind == SiteKind::AtomicLoad ? SiteKind::Write : SiteKind::Read, 2, size);
  if (kind == SiteKind::AtomicUpdate) announce_operand(is_void ? SiteKind::Write : SiteKind::Read, 3, size);
  llvm::Value* result =
      builder.hook(name.str() + "_wide", arguments, is_void ? nullptr : builder.getInt32Ty());
  if (!is_void)
    announce_operand(SiteKind::Write, 2,
                     builder.CreateSelect(builder.CreateIsNull(result), size, builder.getInt64(0)));
  return is_void ? nullptr : builder.CreateTrunc(result, call.getType());
}

llvm::Value* hook_compare_exchange(HookBuilder& builder, llvm::AtomicCmpXchgInst& exchange) {
  const Exchange result =
      AtomicObject(builder, exchange.getPointerOperand(), exchange.getNewValOperand()->getType())
          .compare_exchange(exchange.getCompareOperand(), exchange.getNewValOperand(),
                            memory_order(exchange.getSuccessOrdering()),
                            memory_order(exchange.getFailureOrdering()), exchange.isWeak());
  llvm::Value* pair =
      builder.CreateInsertValue(llvm::PoisonValue::get(exchange.getType()), result.previous, 0);
  return builder.CreateInsertValue(pair, result.exchanged, 1);
}

}  // namespace

void hook_atomic(HookBuilder& builder, llvm::Instruction& atomic) {
  llvm::Value* result = nullptr;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
    result = AtomicObject(builder, load->getPointerOperand(), load->getType())
                 .load(memory_order(load->getOrdering()));
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) {
    AtomicObject(builder, store->getPointerOperand(), store->getValueOperand()->getType())
        .store(store->getValueOperand(), memory_order(store->getOrdering()));
  } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
    result = AtomicObject(builder, update->getPointerOperand(), update->getType()).update(*update);
  } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic)) {
    result = hook_compare_exchange(builder, *exchange);
  } else {
    result = hook_libatomic(builder, llvm::cast<llvm::CallBase>(atomic));
  }
  replace(atomic, result);
}

}  // namespace heddle
