#include "kernel/process_id.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "base/memory.h"
#include "kernel/confinement.h"
#include "kernel/path_arguments.h"

namespace heddle::rt {
namespace {

// Above every real id, and above those of the other threads.
constexpr long kProcessId = 4'198'717;
constexpr long kParentId = kProcessId - 1;

bool id_is_hidden;
bool id_was_asked_for;
long hidden_parent;  // In a child of the program: the real id of the process that it knows as kProcessId.

long real_id() { return id_is_hidden ? kernel(SYS_getpid) : hidden_parent; }

// A copy with the real id, or else the text itself. `keeps_size` pads the id with zeros.
const char* with_real_id(std::string_view text, bool keeps_size) {
  const size_t at = text.find(kProcessIdText);
  if (at == std::string_view::npos) return text.data();
  char digits[kProcessIdText.size()];
  const std::string_view id(digits, std::to_chars(digits, std::end(digits), real_id()).ptr);
  char* copy = scratch.allocate<char>(text.size() + 1);
  char* end = std::copy_n(text.data(), at, copy);
  end = std::fill_n(end, keeps_size ? kProcessIdText.size() - id.size() : 0, '0');
  end = std::ranges::copy(id, end).out;
  *std::ranges::copy(text.substr(at + kProcessIdText.size()), end).out = '\0';
  return copy;
}

int index_of_process_id(long number, const SystemArguments& arguments) {
  switch (number) {
    case SYS_kill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_getpgid:
    case SYS_setpgid:
    case SYS_getsid:
    case SYS_prlimit64:
    case SYS_sched_getparam:
    case SYS_sched_getscheduler:
    case SYS_sched_getattr:
    case SYS_process_vm_readv:
    case SYS_pidfd_open: return 0;
    case SYS_getpriority:
    case SYS_perf_event_open: return 1;
    case SYS_fcntl: return arguments[1] == F_SETOWN ? 2 : -1;
    default: return -1;
  }
}

}  // namespace

void hide_process_id() { id_is_hidden = true; }

void note_parent_id() { hidden_parent = real_id(); }

void reveal_process_id() { id_is_hidden = false; }

long process_id() {
  id_was_asked_for |= id_is_hidden;
  return id_is_hidden ? kProcessId : kernel(SYS_getpid);
}

std::optional<long> emulate_process_id(long number, const SystemArguments& /*arguments*/) {
  if (number == SYS_getpid) return process_id();
  if (number != SYS_getppid) return std::nullopt;
  if (id_is_hidden) return kParentId;
  const long parent = kernel(SYS_getppid);
  return parent == hidden_parent ? kProcessId : parent;
}

SystemArguments with_real_process_id(long number, SystemArguments arguments) {
  if (!id_was_asked_for) return arguments;
  const int index = index_of_process_id(number, arguments);
  if (index >= 0 && static_cast<int>(arguments[index]) == kProcessId) arguments[index] = real_id();

  for (const PathArgument& argument : path_arguments(number)) {
    const char* path = path_in(arguments, argument);
    if (path == nullptr) continue;
    const bool is_in_proc = std::string_view(path).starts_with("/proc/");
    // A private folder keeps workers apart by itself.
    if (is_in_proc || !is_confined())
      arguments[argument.path] = static_cast<long>(address_of(with_real_id(path, !is_in_proc)));
  }
  const size_t size = static_cast<socklen_t>(arguments[2]);
  if ((number == SYS_bind || number == SYS_connect) && arguments[1] != 0 && size <= sizeof(sockaddr_un) &&
      pointer_to<sockaddr>(arguments[1])->sa_family == AF_UNIX) {
    arguments[1] = static_cast<long>(address_of(with_real_id({pointer_to<char>(arguments[1]), size}, true)));
  }
  return arguments;
}

}  // namespace heddle::rt
