#include "analysis/containers.h"

#include "explore/names.h"

namespace heddle {

bool ContainerBlocks::operator()(const Event& allocation) {
  const auto [entry, is_new] = known_.try_emplace({allocation.context, allocation.site});
  if (!is_new) return entry->second;
  for (const Frame& frame : sites_->frames(stack_of(allocation, *trace_))) {
    if (frame.origin != Origin::System) break;
    const std::string name = qualified_name(frame.function);
    if (name.find("shared") != std::string::npos) return entry->second = false;
    entry->second |= name.find("allocator") != std::string::npos;
  }
  return entry->second;
}

}  // namespace heddle
