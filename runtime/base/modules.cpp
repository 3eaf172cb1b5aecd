#include "base/modules.h"

#include <link.h>

#include <algorithm>
#include <cstring>

#include "base/arch/x86_64/machine.h"
#include "base/system.h"

// Set by the linker.
extern "C" __attribute__((visibility("hidden"))) char __ehdr_start[], _etext[];

namespace heddle::rt {
namespace {

constexpr size_t kMaxModules = 2048;
Module module_table[kMaxModules];
size_t module_count;
const Module* instrumented_table[kMaxModules];
size_t instrumented_count;

bool is_system_library(std::string_view path) {
  constexpr std::string_view kNames[] = {"libc.",    "libm.",      "libmvec.",   "libpthread.", "libdl.",
                                         "librt.",   "libstdc++.", "libc++.",    "libc++abi.",  "libgcc_s.",
                                         "ld-linux", "libunwind.", "libatomic.", "linux-vdso."};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(kNames, [&](std::string_view known) { return name.starts_with(known); });
}

// A module is instrumented if it needs the runtime.
void read_dynamic_section(Module& module, uintptr_t bias, const ElfW(Dyn) * entries) {
  uintptr_t strings = 0;
  uintptr_t finalisers = 0;
  size_t finaliser_bytes = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;  // Relocated by the dynamic linker.
    if (entry->d_tag == DT_FINI_ARRAY) finalisers = bias + entry->d_un.d_ptr;
    if (entry->d_tag == DT_FINI_ARRAYSZ) finaliser_bytes = entry->d_un.d_val;
  }
  module.finalisers = {pointer_to<void (*const)()>(finalisers), finaliser_bytes / sizeof(void*)};
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    module.is_instrumented |=
        std::strstr(pointer_to<char>(strings + entry->d_un.d_val), "heddle_rt") != nullptr;
  }
}

int add_module(dl_phdr_info* info, size_t /*size*/, void* /*unused*/) {
  if (module_count == kMaxModules) fatal("the program has more than 2048 shared libraries");
  Module& module = module_table[module_count++] = {};
  module.path = info->dlpi_name;
  module.is_system_library = is_system_library(module.path);
  const std::span headers(info->dlpi_phdr, info->dlpi_phnum);
  const auto range_of = [&](const ElfW(Phdr) & header) {
    return Range{info->dlpi_addr + header.p_vaddr, info->dlpi_addr + header.p_vaddr + header.p_memsz};
  };

  Range read_only;
  for (const auto& header : headers) {
    if (header.p_type == PT_GNU_RELRO) read_only = range_of(header);
    if (header.p_type == PT_DYNAMIC) {
      read_dynamic_section(module, info->dlpi_addr, pointer_to<ElfW(Dyn)>(range_of(header).start));
    }
    if (header.p_type == PT_TLS && info->dlpi_tls_data != nullptr) {
      module.thread_locals = {address_of(info->dlpi_tls_data),
                              address_of(info->dlpi_tls_data) + header.p_memsz};
    }
  }
  size_t segments = 0;
  for (const auto& header : headers) {
    if (header.p_type != PT_LOAD) continue;
    Range range = range_of(header);
    module.extent = {module.extent.end == 0 ? range.start : module.extent.start, range.end};
    if ((header.p_flags & PF_X) != 0)
      module.code = {module.code.end == 0 ? range.start : module.code.start, range.end};
    if (read_only.contains(range.start)) range.start = std::min(read_only.end, range.end);
    if ((header.p_flags & PF_W) == 0 || range.size() == 0) continue;
    if (segments == std::size(module.data)) fatal("a module has more than four writable segments");
    module.data[segments++] = range;
  }
  module.is_runtime = module.extent.contains(runtime_code().start);
  if (module.is_instrumented) instrumented_table[instrumented_count++] = &module;
  return 0;
}

}  // namespace

void survey_modules() {
  module_count = instrumented_count = 0;
  dl_iterate_phdr(add_module, nullptr);
}

std::span<const Module> modules() { return {module_table, module_count}; }

std::span<const Module* const> instrumented_modules() { return {instrumented_table, instrumented_count}; }

const Module* module_at(uintptr_t address) {
  for (const Module& module : modules()) {
    if (module.extent.contains(address)) return &module;
  }
  return nullptr;
}

Range runtime_code() { return {address_of(__ehdr_start), address_of(_etext)}; }

}  // namespace heddle::rt
