// Coroutines that switch stacks through <ucontext.h>.
#pragma once

namespace heddle::rt {

void find_context_functions();

}  // namespace heddle::rt
