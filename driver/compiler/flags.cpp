#include "compiler/flags.h"

#include "compiler/installation.h"

namespace heddle {

std::vector<std::string> preprocessor_flags() {
  // Joined forms, because build systems remove repeated words such as a second -isystem.
  return {"-D__HEDDLE__=1", "-isystem" + installation().shim_dir.string(),
          "-isystem" + installation().include_dir.string(), "-pthread"};
}

std::vector<std::string> compile_flags(UnitKind kind) {
  std::vector<std::string> flags = preprocessor_flags();
  for (const char* plugin : {"heddle_version_check.so", "heddle_annotate.so"}) {
    flags.push_back("-fplugin=" + (installation().resource_dir / plugin).string());
  }
  // The pass takes the names of members from those of IR values.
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
