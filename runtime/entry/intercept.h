// The runtime comes first among the program's libraries, so its definitions hide libc's for every module.
#pragma once

#include <cerrno>

// Defines the symbol `name` without repeating, and so having to match, the declaration in libc's headers.
#define HEDDLE_INTERCEPT(Result, name, ...)                                                      \
  extern "C" [[gnu::visibility("default")]] Result intercept_##name(__VA_ARGS__) __asm__(#name); \
  extern "C" Result intercept_##name(__VA_ARGS__)

// A second name for an interceptor of this file.
#define HEDDLE_ALIAS(alias_name, name) \
  __asm__(".globl " #alias_name "\n.type " #alias_name ", @function\n.set " #alias_name ", " #name)

namespace heddle::rt {

// From an error number, or 0, to libc's convention of -1 and errno.
inline int with_errno(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

}  // namespace heddle::rt
