// The executable and the shared libraries, as they lie in memory.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/system.h"

namespace heddle::rt {

struct Module {
  const char* path = "";
  Range extent;
  Range code;
  Range data[4];        // What stays writable after relocation. Unused entries are empty.
  Range thread_locals;  // The calling thread's block, if it is static.
  std::span<void (*const)()> finalisers;
  bool is_runtime = false;
  bool is_instrumented = false;
  bool is_system_library = false;  // Of C or C++.
};

// Asks the dynamic linker again. modules() stays as it is until the next call.
void survey_modules();
std::span<const Module> modules();
std::span<const Module* const> instrumented_modules();
const Module* module_at(uintptr_t address);
Range runtime_code();

// The definition that an interceptor hides.
template <class Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace heddle::rt
