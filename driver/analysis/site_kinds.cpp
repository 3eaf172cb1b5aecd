#include "analysis/site_kinds.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kSynchronisingCallees[] = {"pthread_*lock",
                                                 "pthread_*wait",
                                                 "pthread_cond_signal",
                                                 "pthread_cond_broadcast",
                                                 "sem_*wait",
                                                 "sem_post",
                                                 "mtx_*lock",
                                                 "cnd_*wait",
                                                 "cnd_signal",
                                                 "cnd_broadcast",
                                                 "_ZNSt*18condition_variable4wait*",
                                                 "_ZNSt*18condition_variable10notify_*"};

}  // namespace

bool synchronises(const Site& site) {
  if (site.kind >= SiteKind::AtomicLoad && site.kind <= SiteKind::AtomicUpdate) return true;
  if (site.callee.ends_with("unlock")) return false;
  return std::ranges::any_of(kSynchronisingCallees,
                             [&](const char* pattern) { return glob_matches(pattern, site.callee); });
}

bool shows_in_coverage(const Site& site) {
  return site.kind == SiteKind::Read || site.kind == SiteKind::Write || synchronises(site);
}

}  // namespace heddle
