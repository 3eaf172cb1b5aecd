#include "base/memory.h"

#include <bits/functexcept.h>
#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <new>

#include "base/arch/x86_64/machine.h"
#include "base/system.h"

namespace heddle::rt {
namespace {

constexpr size_t kOwnMemoryBytes = size_t{64} << 30;
constexpr size_t kLargeBlockBytes = size_t{16} << 20;

struct alignas(16) OwnBlock {
  OwnBlock* next_free;
  unsigned size_class;
};

// Lies at the start of the mapping that it manages.
struct alignas(16) OwnHeap {
  size_t used;
  OwnBlock* free[64];
};

OwnHeap* own_heap;

// A long trace must not stay resident.
void release_pages_if_large(OwnBlock& block) {
  const size_t bytes = size_t{1} << block.size_class;
  if (bytes < kLargeBlockBytes) return;
  const uintptr_t first_page = round_up(address_of(&block + 1), kPageSize);
  kernel(SYS_madvise, first_page, round_down(address_of(&block) + bytes, kPageSize) - first_page,
         MADV_REMOVE);
}

}  // namespace

void start_own_memory() {
  const long start = kernel(SYS_mmap, 0, kOwnMemoryBytes, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start < 0) fatal("cannot reserve address space; lift `ulimit -v` and allow overcommit");
  kernel(SYS_madvise, start, kOwnMemoryBytes, MADV_DONTDUMP);
  own_heap = pointer_to<OwnHeap>(start);
  own_heap->used = sizeof(OwnHeap);
}

void unshare_own_memory() {
  OwnHeap* shared = own_heap;
  start_own_memory();
  std::memcpy(own_heap, shared, shared->used);
  kernel(SYS_mremap, own_heap, kOwnMemoryBytes, kOwnMemoryBytes, MREMAP_MAYMOVE | MREMAP_FIXED, shared);
  own_heap = shared;
}

}  // namespace heddle::rt

using heddle::rt::own_heap;
using heddle::rt::OwnBlock;

// The linker's version script keeps all of these local, so the program never sees them.

void* operator new(size_t size) {
  const unsigned size_class = std::bit_width(size + sizeof(OwnBlock) - 1);
  OwnBlock* block = own_heap->free[size_class];
  if (block != nullptr) {
    own_heap->free[size_class] = block->next_free;
  } else {
    block = reinterpret_cast<OwnBlock*>(reinterpret_cast<char*>(own_heap) + own_heap->used);
    own_heap->used += size_t{1} << size_class;
    if (own_heap->used > heddle::rt::kOwnMemoryBytes) std::__throw_bad_alloc();
    block->size_class = size_class;
  }
  return block + 1;
}

void operator delete(void* pointer) noexcept {
  if (pointer == nullptr) return;
  OwnBlock* block = static_cast<OwnBlock*>(pointer) - 1;
  heddle::rt::release_pages_if_large(*block);
  block->next_free = own_heap->free[block->size_class];
  own_heap->free[block->size_class] = block;
}

void operator delete(void* pointer, size_t /*size*/) noexcept { operator delete(pointer); }

// The runtime uses the standard containers but links no C++ library, so that it suits C and libc++ programs.
// NOLINTBEGIN(cert-dcl58-cpp)
namespace std {
void __throw_bad_alloc() { heddle::rt::fatal("the runtime is out of memory"); }
void __throw_bad_array_new_length() { __throw_bad_alloc(); }
void __throw_length_error(const char* what) { heddle::rt::fatal(what); }
void __throw_logic_error(const char* what) { heddle::rt::fatal(what); }
void __throw_out_of_range_fmt(const char* what, ...) { heddle::rt::fatal(what); }
}  // namespace std
// NOLINTEND(cert-dcl58-cpp)

extern "C" void __cxa_pure_virtual() { heddle::rt::fatal("pure virtual call in the runtime"); }
