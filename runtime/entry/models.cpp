// The hooks behind the pass's models of libraries.
#include <algorithm>
#include <cstring>
#include <cwchar>

#include "entry/access.h"
#include "entry/coroutines.h"
#include "memory/happens_before.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

void acquire_and_release(Sync& sync) {
  acquire(sync);
  release(sync);
}

// Whichever base class a handler sees of an exception, it lies in the same block.
void drop_block(const void* address) {
  if (!run.races_possible || !in_heap(address_of(address))) return;
  if (const BlockHeader* block = block_before(address_of(address)))
    acquire_and_release(stated_sync(pointer_to<void>(block->start())));
}

const void*& caught_at(ThreadExtras& extras, uint32_t depth) {
  return extras.caught[depth % std::size(extras.caught)];
}

// By the name in its type_info, which is the same in every C++ library but for a namespace.
bool is_resource_without_lock(const void* resource) {
  const auto* type = static_cast<const char* const*>((*static_cast<const void* const* const*>(resource))[-1]);
  const std::string_view name = type != nullptr ? type[1] : "";
  return name.starts_with("NSt") && (name.ends_with("3pmr28unsynchronized_pool_resourceE") ||
                                     name.ends_with("3pmr25monotonic_buffer_resourceE"));
}

void order_by(LibraryStep step, const void* object, SiteId site) {
  if (object == nullptr || !run.races_possible) return;
  touch(Touch::Write, object);
  if (step == LibraryStep::Update) return acquire_and_release(sync_at(object));
  record(step == LibraryStep::Acquire ? EventKind::Acquire : EventKind::Release, address_of(object), site);
  step == LibraryStep::Acquire ? acquire(stated_sync(object)) : release(stated_sync(object));
}

// Never more than the function has to look at: reading on would invent races and overflows.
size_t bytes_of_number(const char* text) {
  const char* end = text + std::strspn(text, " \t\n");
  end += static_cast<int>(*end == '-' || *end == '+');
  while (*end >= '0' && *end <= '9') ++end;
  return end - text + 1;
}

size_t bytes_of_text(const void* text, TextKind kind, size_t limit) {
  switch (kind) {
    case TextKind::String: return std::min(strnlen(static_cast<const char*>(text), limit) + 1, limit);
    case TextKind::WideString:
      return std::min(wcsnlen(static_cast<const wchar_t*>(text), limit) + 1, limit) * sizeof(wchar_t);
    case TextKind::Number: return bytes_of_number(static_cast<const char*>(text));
  }
  return 0;
}

void take_library_step(LibraryStep step, const void* object, SiteId site) {
  switch (step) {
    case LibraryStep::Contend:
      if (run.threads_created > 0) schedule({address_of(object), site, EventKind::Acquire});
      return touch(Touch::Write, object);
    case LibraryStep::Acquire:
    case LibraryStep::Release:
    case LibraryStep::Update: return order_by(step, object, site);
    case LibraryStep::DropBlock: return drop_block(object);
    case LibraryStep::BeginCatch:
      caught_at(extras_of(self()), extras_of(self()).catch_depth++) = object;
      return;
    case LibraryStep::EndCatch:
      return drop_block(caught_at(extras_of(self()), --extras_of(self()).catch_depth));
    case LibraryStep::DropLocale: return release(dropped_locales());
    case LibraryStep::UseMemoryResource:
      // What follows its pointer to the vtable.
      if (is_resource_without_lock(object)) access_range(address_of(object) + 8, 16, true, site);
      return;
    case LibraryStep::LeaveFiber: return leave_fiber();
    case LibraryStep::ResumeFiber: return resume_fiber();
  }
}

}  // namespace
}  // namespace heddle::rt

namespace rt = heddle::rt;

alignas(heddle::LibraryStates::kBytesOfEach) heddle::LibraryStates __heddle_library_states;

void __heddle_library_step(heddle::LibraryStep step, const void* object, heddle::SiteId site) {
  *__heddle_frame = site;
  rt::take_library_step(step, object, site);
}

void __heddle_library_block(void* block, size_t size) {
  if (block != nullptr && rt::run.races_possible) rt::forget_range(rt::address_of(block), size);
}

void __heddle_read_text(const void* text, heddle::TextKind kind, size_t limit, heddle::SiteId site) {
  *__heddle_frame = site;
  if (text != nullptr)
    rt::access_range(rt::address_of(text), rt::bytes_of_text(text, kind, limit), false, site);
}
