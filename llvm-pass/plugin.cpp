// The pass: tag the instructions, inline, then hook what other threads can see.
#include <utility>
#include <vector>

#include "heddle/abi/hooks.h"
#include "hooks.h"
#include "inlining.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace heddle {
namespace {

constexpr llvm::StringLiteral kInstrumentedFlag = "heddle.instrumented";

void hook_instruction(HookBuilder& builder, llvm::Instruction& instruction) {
  switch (classify(instruction)) {
    case Operation::None: return;
    case Operation::Access: return hook_access(builder, instruction);
    case Operation::Block: return hook_block(builder, instruction);
    case Operation::Vector: return hook_vector(builder, llvm::cast<llvm::CallBase>(instruction));
    case Operation::Coroutine: return hook_coroutine(builder, llvm::cast<llvm::CallBase>(instruction));
    case Operation::VariableEnd: return hook_variable_end(builder, llvm::cast<llvm::CallBase>(instruction));
    case Operation::Atomic: return hook_atomic(builder, instruction);
    case Operation::Machine: return hook_machine(builder, instruction);
    case Operation::Call: return hook_call(builder, llvm::cast<llvm::CallBase>(instruction));
    case Operation::Trap: return hook_trap(builder, instruction);
    case Operation::Comparison: return hook_comparison(builder, instruction);
    case Operation::Entry: return hook_entry(builder, llvm::cast<llvm::CallBase>(instruction));
  }
}

void hook_function(llvm::Function& function, const Origins& origins, SiteTable& table,
                   const KeptVariables& kept) {
  std::vector<std::pair<llvm::Instruction*, InlineChain>> tagged;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    InlineChain chain = origins.chain_of(instruction);
    if (chain.empty()) continue;
    origins.remove_tag(instruction);
    tagged.emplace_back(&instruction, std::move(chain));
  }
  FunctionHooks hooks(function, table, kept);
  for (const auto& [instruction, chain] : tagged) {
    HookBuilder builder(*instruction, chain, hooks);
    hook_instruction(builder, *instruction);
  }
  hooks.finish();
  function.removeFnAttr(llvm::Attribute::Memory);
}

// So that the runtime can tell it from code that was linked in without instrumentation.
void mark_as_instrumented(llvm::Function& function) {
  if (!is_instrumented(function) || (function.hasLocalLinkage() && !function.hasAddressTaken())) return;
  function.setPrefixData(llvm::ConstantDataArray::getString(function.getContext(), kInstrumentedMarker));
}

struct HeddlePass : llvm::PassInfoMixin<HeddlePass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    if (module.getModuleFlag(kInstrumentedFlag) != nullptr) return llvm::PreservedAnalyses::all();
    module.addModuleFlag(llvm::Module::Max, kInstrumentedFlag, 1);

    Origins origins(module);
    for (llvm::Function& function : module) {
      if (!is_instrumented(function)) continue;
      mark_entry(function);
      copy_arguments_explicitly(function);
      mark_variable_ends(function);
      origins.tag(function);
    }
    promote_and_inline(
        module, analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager(), origins);
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    // Most library functions are now unused, and would only fill the table.
    llvm::GlobalDCEPass().run(module, analyses);

    const KeptVariables kept = find_kept_variables(module);
    SiteTable table(module);
    for (llvm::Function& function : module) {
      // An exempt function has no tags, but must still pop the shadow stack when it catches an exception.
      if (!function.isDeclaration()) hook_function(function, origins, table, kept);
      mark_as_instrumented(function);
    }
    table.emit();
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name.
};

void register_pass(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) { passes.addPass(HeddlePass()); });
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::ModulePassManager& passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (name != "heddle") return false;
    passes.addPass(HeddlePass());
    return true;
  });
}

}  // namespace
}  // namespace heddle

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "heddle", LLVM_VERSION_STRING, heddle::register_pass};
}
