// libc's memory functions. A search announces only the bytes that it must look at: reading on would invent
// races and overflows.
#include <strings.h>

#include <cstring>

#include "library.h"

namespace heddle::rt {
namespace {

void announce_copy(void* to, const void* from, size_t size) {
  const CallerAccesses caller;
  caller.reads(from, size);
  caller.writes(to, size);
}

}  // namespace

HEDDLE_LIBRARY void* __heddle_library_memcpy(void* to, const void* from, size_t size) {
  announce_copy(to, from, size);
  return memcpy(to, from, size);
}

HEDDLE_LIBRARY void* __heddle_library_memmove(void* to, const void* from, size_t size) {
  announce_copy(to, from, size);
  return memmove(to, from, size);
}

HEDDLE_LIBRARY void* __heddle_library_mempcpy(void* to, const void* from, size_t size) {
  announce_copy(to, from, size);
  return mempcpy(to, from, size);
}

HEDDLE_LIBRARY void* __heddle_library_memset(void* to, int byte, size_t size) {
  CallerAccesses().writes(to, size);
  return memset(to, byte, size);
}

HEDDLE_LIBRARY void __heddle_library_bzero(void* to, size_t size) { __heddle_library_memset(to, 0, size); }

HEDDLE_LIBRARY void* __heddle_library_memcpy_chk(void* to, const void* from, size_t size, size_t room) {
  announce_copy(to, from, size);
  return __builtin___memcpy_chk(to, from, size, room);
}

HEDDLE_LIBRARY void* __heddle_library_memmove_chk(void* to, const void* from, size_t size, size_t room) {
  announce_copy(to, from, size);
  return __builtin___memmove_chk(to, from, size, room);
}

HEDDLE_LIBRARY void* __heddle_library_mempcpy_chk(void* to, const void* from, size_t size, size_t room) {
  announce_copy(to, from, size);
  return __builtin___mempcpy_chk(to, from, size, room);
}

HEDDLE_LIBRARY void* __heddle_library_memset_chk(void* to, int byte, size_t size, size_t room) {
  CallerAccesses().writes(to, size);
  return __builtin___memset_chk(to, byte, size, room);
}

// Unlike the searches, it may read all of both blocks.
HEDDLE_LIBRARY int __heddle_library_memcmp(const void* left, const void* right, size_t size) {
  const CallerAccesses caller;
  caller.reads(left, size);
  caller.reads(right, size);
  return memcmp(left, right, size);
}

HEDDLE_LIBRARY const void* __heddle_library_memchr(const char* block, int byte, size_t size) {
  const auto* found = static_cast<const char*>(memchr(block, byte, size));
  CallerAccesses().reads(block, found != nullptr ? found - block + 1 : size);
  return memchr(block, byte, size);
}

HEDDLE_LIBRARY const void* __heddle_library_memrchr(const char* block, int byte, size_t size) {
  const auto* found = static_cast<const char*>(memrchr(block, byte, size));
  const char* first = found != nullptr ? found : block;
  CallerAccesses().reads(first, block + size - first);
  return memrchr(block, byte, size);
}

}  // namespace heddle::rt
