// The only optimisation that comes before the hooks, the same at every -O level.
//
// Unoptimised code would hook every spill of `this` and every iterator. Optimised code has lost accesses that
// bugs depend on, such as the second load in `if (p) p->f()`. Promoting variables to registers and inlining
// small functions removes the first kind and never touches the second.
#pragma once

#include "llvm/IR/PassManager.h"
#include "origins.h"

namespace heddle {

void promote_and_inline(llvm::Module& module, llvm::FunctionAnalysisManager& analyses, Origins& origins);

}  // namespace heddle
