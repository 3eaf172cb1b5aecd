#include "memory/object_calls.h"

#include "memory/heap_misuse.h"
#include "world/findings.h"

namespace heddle::rt {

[[gnu::always_inline]] void schedule_call(EventKind kind, const volatile void* object) {
  const SiteId site = caller_site();
  *__heddle_frame = kNoSite;
  cover(site);
  schedule({address_of(object), site, kind});
  check_heap(address_of(object), 1, kind == EventKind::Lock ? "lock" : "use", site);
}

void schedule_unlock(const volatile void* lock) {
  if (settings.unlock_is_point) schedule({address_of(lock), caller_site(), EventKind::Unlock});
  check_heap(address_of(lock), 1, "unlock", caller_site());
}

void want_unlock_points() {
  if (!settings.unlock_is_point && settings.findings != nullptr) settings.findings->want_point(kUnlockPoint);
}

}  // namespace heddle::rt
