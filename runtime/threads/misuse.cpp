#include "threads/misuse.h"

#include "world/execution.h"
#include "world/sites.h"

namespace heddle::rt {

[[gnu::noinline]] bool note_misuse(std::string_view what) {
  if (is_direct() || run.passthrough) return false;
  reach_snapshot();
  if (settings.allows_misuse) return false;
  // The observations of a scenario may be skipped, and with them its end.
  if (settings.scenario != nullptr) fail(Ending::Misuse, caller_site(), what);
  if (run.misuse == nullptr) {
    run.misuse = new (scratch.allocate<Conclusion>()) Conclusion{.ending = Ending::Misuse,
                                                                 .thread = self().id,
                                                                 .stack = stack_of(self(), caller_site()),
                                                                 .message = what};
  }
  return true;
}

int refuse_misuse(std::string_view what, int error) {
  if ((site_record(caller_site()).flags & kSiteResultUsed) == 0) note_misuse(what);
  return error;
}

}  // namespace heddle::rt
