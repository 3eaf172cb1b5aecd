#include "jobs/diff/code_hash.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>
#include <memory>

#include "analysis/events.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

using Globals = llvm::SetVector<const llvm::GlobalValue*>;

class CodeHasher {
 public:
  explicit CodeHasher(const llvm::Module& module) : layout_(module.getDataLayout()) {}

  // In the order in which they are first named, which says who calls whom.
  uint64_t reachable_from(const llvm::GlobalValue& root, Globals& reached) {
    reached.insert(&root);
    uint64_t hash = 0;
    for (size_t next = 0; next < reached.size(); ++next) {
      const Summary& summary = summarise(*reached[next]);
      hash = combine(hash, summary.hash);
      for (const llvm::GlobalValue* named : summary.named) {
        reached.insert(named);
        hash = combine(hash, summarise(*named).hash);
      }
    }
    return hash;
  }

 private:
  struct Summary {
    uint64_t hash = 0;
    std::vector<const llvm::GlobalValue*> named;

    void add(uint64_t word) { hash = combine(hash, word); }
  };
  using Numbers = llvm::DenseMap<const llvm::Value*, uint64_t>;

  const Summary& summarise(const llvm::GlobalValue& global) {
    const auto [entry, is_new] = summaries_.try_emplace(&global);
    Summary& summary = entry->second;
    if (!is_new) return summary;
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
    // A function is what it does, and a constant what it holds. Anything else is known by its name.
    if (global.isDeclaration() || (variable != nullptr && !variable->isConstant())) {
      summary.add(stable_hash(global.getName().split('.').first));
    }
    if (global.isDeclaration()) return summary;
    if (const auto* function = llvm::dyn_cast<llvm::Function>(&global)) {
      add_function(*function, summary);
    } else {
      summary.add(global.isThreadLocal() ? 1 : 0);
      add_value(*global.getOperand(0), Numbers(), summary);
    }
    return summary;
  }

  void add_function(const llvm::Function& function, Summary& summary) const {
    Numbers numbers;
    for (const llvm::Argument& argument : function.args()) numbers.try_emplace(&argument, numbers.size());
    for (const llvm::BasicBlock& block : function) {
      numbers.try_emplace(&block, numbers.size());
      for (const llvm::Instruction& instruction : block) numbers.try_emplace(&instruction, numbers.size());
    }
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      summary.add(instruction.getOpcode());
      summary.add(size_of(instruction.getType()));
      add_modifiers(instruction, summary);
      for (const llvm::Value* operand : instruction.operand_values()) add_value(*operand, numbers, summary);
    }
  }

  // What an instruction says besides its operands.
  void add_modifiers(const llvm::Instruction& instruction, Summary& summary) const {
    const auto add = [&](auto... words) { (summary.add(static_cast<uint64_t>(words)), ...); };
    if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction)) add(compare->getPredicate());
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) add(load->getOrdering());
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) add(store->getOrdering());
    if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction))
      add(fence->getOrdering(), fence->getSyncScopeID());
    if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      add(update->getOperation(), update->getOrdering());
    if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      add(exchange->getSuccessOrdering(), exchange->getFailureOrdering(), exchange->isWeak());
    }
    if (const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction))
      add(extract->getIndices().front());
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      add(size_of(slot->getAllocatedType()));
    if (const auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      add(size_of(member->getResultElementType()));
    }
  }

  void add_value(const llvm::Value& value, const Numbers& numbers, Summary& summary) const {
    summary.add(value.getValueID());
    if (const auto local = numbers.find(&value); local != numbers.end()) {
      summary.add(local->second);
    } else if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&value)) {
      summary.named.push_back(global);
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) {
      summary.add(integer->getValue().zextOrTrunc(64).getZExtValue());
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
      summary.add(real->getValueAPF().bitcastToAPInt().zextOrTrunc(64).getZExtValue());
    } else if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
      summary.add(stable_hash(data->getRawDataValues()));
    } else if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(&value)) {
      summary.add(stable_hash(assembly->getAsmString()));
    } else if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) {
      summary.add(size_of(constant->getType()));
      for (const llvm::Value* part : constant->operand_values()) add_value(*part, numbers, summary);
    }
  }

  uint64_t size_of(llvm::Type* type) const {
    return type->isSized() ? layout_.getTypeAllocSize(type).getKnownMinValue() : 0;
  }

  const llvm::DataLayout& layout_;
  std::map<const llvm::GlobalValue*, Summary> summaries_;
};

std::unique_ptr<llvm::Module> link_modules(const std::vector<std::string>& paths,
                                           llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> whole;
  for (const std::string& path : paths) {
    llvm::SMDiagnostic diagnostic;
    std::unique_ptr<llvm::Module> part = llvm::parseIRFile(path, diagnostic, context);
    if (!part) throw Error(concat("cannot read ", path, ": ", diagnostic.getMessage().str()));
    // A source may have a main of its own, and the harness's comes first.
    if (llvm::Function* main = whole ? part->getFunction("main") : nullptr) main->deleteBody();
    if (!whole) {
      whole = std::move(part);
    } else if (llvm::Linker::linkModules(*whole, std::move(part))) {
      throw Error(concat("cannot link ", path));
    }
  }
  return whole;
}

// Clang invokes a function that it has yet to see cannot throw, so the order of definitions shows in the
// code.
void drop_needless_invokes(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    llvm::removeUnreachableBlocks(function);
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(function))
      llvm::MergeBlockIntoPredecessor(&block);
  }
}

const llvm::Constant& thunk_table(const llvm::Module& module) {
  if (const llvm::Function* run = module.getFunction("__heddle_run_harness")) {
    for (const llvm::User* call : run->users()) {
      const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(call->getOperand(0)->stripPointerCasts());
      if (table != nullptr && table->hasInitializer()) return *table->getInitializer();
    }
  }
  throw Error("the harness has no table of calls");
}

}  // namespace

CodeHashes hash_code(const Harness& harness) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = link_modules(emit_harness_ir(harness), context);
  drop_needless_invokes(*module);
  CodeHasher hasher(*module);
  const llvm::Constant& thunks = thunk_table(*module);
  CodeHashes hashes;
  llvm::MapVector<const llvm::DISubprogram*, std::set<uint32_t>> callers;
  const auto hash_from = [&](const llvm::GlobalValue& root, const std::set<uint32_t>& operations) {
    Globals reached;
    const uint64_t hash = hasher.reachable_from(root, reached);
    for (const llvm::GlobalValue* global : reached) {
      const auto* function = llvm::dyn_cast<llvm::Function>(global);
      if (function != nullptr && function->getSubprogram() != nullptr)
        callers[function->getSubprogram()].insert(operations.begin(), operations.end());
    }
    return hash;
  };
  for (const Operation& operation : harness.model.operations) {
    const auto* thunk = llvm::dyn_cast_or_null<llvm::Function>(thunks.getAggregateElement(operation.thunk));
    if (thunk == nullptr) throw Error(concat("the harness has no call of ", operation.signature));
    hashes.operations.push_back(hash_from(*thunk, {static_cast<uint32_t>(hashes.operations.size())}));
  }
  if (const llvm::GlobalVariable* initialisers = module->getNamedGlobal("llvm.global_ctors"))
    hashes.start_up = hash_from(*initialisers, {});
  for (auto& [source, operations] : callers) {
    hashes.functions.push_back({source->getName().str(),
                                absolute_path(source->getFilename().str(), source->getDirectory().str()),
                                source->getLine(), std::move(operations)});
  }
  return hashes;
}

}  // namespace heddle
