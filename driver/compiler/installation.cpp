#include "compiler/installation.h"

namespace heddle {
namespace {

Installation locate_installation() {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::filesystem::path resources = prefix / HEDDLE_RESOURCE_DIR;
  return {.version = HEDDLE_VERSION,
          .llvm_major = HEDDLE_LLVM_MAJOR,
          .clang = HEDDLE_CLANG,
          .clang_cxx = HEDDLE_CLANG "++",
          .clang_resource_dir = HEDDLE_CLANG_RESOURCE_DIR,
          .bin_dir = prefix / "bin",
          .resource_dir = resources,
          .plugin = resources / "heddle_pass.so",
          .runtime = resources / "libheddle_rt.so",
          .include_dir = resources / "include",
          .shim_dir = resources / "shim"};
}

}  // namespace

const Installation& installation() {
  static const Installation kLocated = locate_installation();
  return kLocated;
}

}  // namespace heddle
