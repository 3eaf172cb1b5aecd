// Loaded before the other plugins, which would crash a Clang of another version or fail on a mangled name. It
// uses no LLVM symbol itself.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "llvm/Config/llvm-config.h"

namespace {

__attribute__((constructor)) void check_version() {
  using GetVersion = void (*)(unsigned* major, unsigned* minor, unsigned* patch);
  unsigned major = 0;
  // LLVM has had this function since version 16.
  if (auto get_version = reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"))) {
    get_version(&major, nullptr, nullptr);
  }
  if (major == LLVM_VERSION_MAJOR) return;
  const std::string actual = major == 0 ? "an older one" : "Clang " + std::to_string(major);
  std::fprintf(stderr,
               "heddle: error: this Heddle is for Clang %d, but the compiler is %s. Use heddle-cc, "
               "heddle-c++ or clang-%d.\n",
               LLVM_VERSION_MAJOR, actual.c_str(), LLVM_VERSION_MAJOR);
  std::_Exit(1);
}

}  // namespace
