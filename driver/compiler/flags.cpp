#include "compiler/flags.h"

#include "compiler/installation.h"

namespace heddle {

std::vector<std::string> preprocessor_flags() {
  // Joined forms, because build systems remove repeated words such as a second -isystem.
  return {"-D__HEDDLE__=" + std::to_string(installation().llvm_major),
          "-isystem" + installation().shim_dir.string(), "-isystem" + installation().include_dir.string(),
          "-pthread"};
}

std::vector<std::string> compile_flags(UnitKind kind) {
  std::vector<std::string> flags = preprocessor_flags();
  flags.insert(flags.end(),
               {"-fpass-plugin=" + installation().plugin.string(), "-g", "-fno-discard-value-names"});
  if (kind == UnitKind::Harness) {
    // A pass plugin is loaded too late to have options of its own, so the switch travels in the IR.
    flags.insert(flags.end(), {"-Xclang=-default-function-attr", "-Xclang=heddle-comparisons"});
  }
  return flags;
}

std::vector<std::string> link_flags() {
  // -Wl, would split a path at its commas.
  return {"-Wl,--push-state,--no-as-needed",
          installation().runtime.string(),
          "-Wl,--pop-state",
          "-Xlinker",
          "-rpath=" + installation().resource_dir.string(),
          "-Wl,-z,now",
          "-pthread"};
}

}  // namespace heddle
