// What a program can learn of its machine without a system call, or only by opening a file.
#include <unistd.h>

#include <cstdarg>

#include "entry/intercept.h"
#include "kernel/machine_model.h"
#include "kernel/trap.h"
#include "world/execution.h"

extern "C" long __sysconf(int name) noexcept;

namespace heddle::rt {

HEDDLE_INTERCEPT(int, get_nprocs, void) { return kProcessors; }
HEDDLE_ALIAS(get_nprocs_conf, get_nprocs);
HEDDLE_INTERCEPT(int, sched_getcpu, void) { return current_processor(); }
HEDDLE_INTERCEPT(int, getcpu, unsigned* processor, unsigned* node) { return locate_thread(processor, node); }

HEDDLE_INTERCEPT(long, sysconf, int name) {
  return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? kProcessors : __sysconf(name);
}

// std::random_device's _M_init, _M_fini and _M_getval, which would use the processor's generator.
HEDDLE_INTERCEPT(void, _ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE,
                 void** device, const void* /*token*/) {
  device[0] = device[1] = device[2] = nullptr;
}
HEDDLE_INTERCEPT(void, _ZNSt13random_device7_M_finiEv, void* /*device*/) {}
HEDDLE_INTERCEPT(unsigned, _ZNSt13random_device9_M_getvalEv, void* /*device*/) {
  unsigned value = 0;
  fill_randomly(&value, sizeof value);
  return value;
}

// It would be trapped anyway, but futexes come this way and a trap takes a microsecond.
HEDDLE_INTERCEPT(long, syscall, long number, ...) {
  SystemArguments arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  const long result = system_call(number, arguments, Origin::Library);
  return result < 0 && result > -4096 ? with_errno(static_cast<int>(-result)) : result;
}

}  // namespace heddle::rt
