// Tells the memory of a standard container from objects of their own.
#pragma once

#include <map>

#include "analysis/events.h"
#include "explore/site_table.h"

namespace heddle {

class ContainerBlocks {
 public:
  // Keeps a reference to both.
  ContainerBlocks(const Trace& trace, const SiteTable& sites) : trace_(&trace), sites_(&sites) {}

  // Whether the standard library has made this allocation through an allocator, and not for a shared_ptr.
  bool operator()(const Event& allocation);

 private:
  const Trace* trace_;
  const SiteTable* sites_;
  std::map<std::pair<ContextId, SiteId>, bool> known_;
};

}  // namespace heddle
