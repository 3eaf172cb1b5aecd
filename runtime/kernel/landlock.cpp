#include "kernel/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>

#include "base/arch/x86_64/machine.h"
#include "base/system.h"
#include "kernel/confinement.h"

namespace heddle::rt {
namespace {

// Debian 12's headers end at version 2 of the interface.
struct Ruleset {
  uint64_t files;
  uint64_t network;  // Version 4.
  uint64_t scopes;   // Version 6.
};

constexpr uint64_t kTruncate = 1 << 14;  // Version 3.
constexpr uint64_t kBindAndConnect = 3;
constexpr uint64_t kAbstractSocketsAndSignals = 3;

constexpr uint64_t kMakeDevices = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;
constexpr uint64_t kChanges =
    LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
    LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_REFER;

void grant(long ruleset, const char* path, uint64_t rights) {
  const landlock_path_beneath_attr rule{rights, static_cast<int>(kernel(SYS_open, path, O_PATH))};
  kernel(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  kernel(SYS_close, rule.parent_fd);
}

}  // namespace

void restrict_with_landlock(const Confinement& confinement) {
  const long version = kernel(SYS_landlock_create_ruleset, 0, 0, LANDLOCK_CREATE_RULESET_VERSION);
  // Version 1 would forbid every move from one folder to another.
  if (version < 2) return;
  const uint64_t changes = kChanges | (version >= 3 ? kTruncate : 0);
  const Ruleset handled{changes | kMakeDevices, version >= 4 ? kBindAndConnect : 0,
                        version >= 6 ? kAbstractSocketsAndSignals : 0};
  const long ruleset = kernel(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  grant(ruleset, ".", changes);
  for (const std::string& folder : confinement.allowed_folders) grant(ruleset, folder.c_str(), changes);
  for (const char* device : kHarmlessDevices) grant(ruleset, device, LANDLOCK_ACCESS_FS_WRITE_FILE);
  if (kernel(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      kernel(SYS_landlock_restrict_self, ruleset, 0) != 0) {
    fatal("the kernel has Landlock but would not apply it, so no generated test is run");
  }
  kernel(SYS_close, ruleset);
}

}  // namespace heddle::rt
