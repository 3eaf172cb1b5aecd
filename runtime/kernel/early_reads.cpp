#include "kernel/early_reads.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "world/execution.h"

namespace heddle::rt {
namespace {

struct EarlyFile {
  bool is_open;
  long position;
};

std::array<EarlyFile, 64> early_files;

bool is_early_file(long descriptor) {
  return static_cast<unsigned>(descriptor) < early_files.size() && early_files[descriptor & 63].is_open;
}

std::optional<long> open_early(const SystemArguments& arguments) {
  if ((arguments[2] & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY) return std::nullopt;
  struct stat status{};
  const bool exists = kernel(SYS_newfstatat, arguments[0], arguments[1], &status, 0) == 0;
  if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return std::nullopt;

  const long descriptor = raw_system_call(SYS_openat, arguments);
  if (descriptor >= static_cast<long>(early_files.size())) {
    kernel(SYS_close, descriptor);
    return std::nullopt;
  }
  if (descriptor >= 0) early_files[descriptor] = {true, 0};
  return descriptor;
}

}  // namespace

std::optional<long> read_early(long number, const SystemArguments& arguments) {
  if (snapshot_is_reached()) return std::nullopt;
  if (number == SYS_openat) return open_early(arguments);
  // Code is mapped by dlopen, whose changes to the dynamic linker no snapshot follows.
  if (number == SYS_mmap && is_early_file(arguments[4]) && arguments[2] == PROT_READ &&
      (arguments[3] & MAP_DENYWRITE) == 0) {
    return raw_system_call(number, arguments);
  }
  const bool only_reads = number == SYS_read || number == SYS_pread64 || number == SYS_lseek ||
                          number == SYS_getdents64 || number == SYS_close;
  if (!only_reads || !is_early_file(arguments[0])) return std::nullopt;

  const long result = raw_system_call(number, arguments);
  early_files[arguments[0] & 63] = {number != SYS_close, kernel(SYS_lseek, arguments[0], 0, SEEK_CUR)};
  return result;
}

std::optional<long> position_of_early_file(int descriptor) {
  return is_early_file(descriptor) ? std::optional(early_files[descriptor].position) : std::nullopt;
}

void rewind_early_files() {
  for (size_t descriptor = 0; descriptor < early_files.size(); ++descriptor) {
    if (early_files[descriptor].is_open)
      kernel(SYS_lseek, descriptor, early_files[descriptor].position, SEEK_SET);
  }
}

}  // namespace heddle::rt
