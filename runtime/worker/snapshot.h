// Brings back the state that every execution starts from, without a fork.
//
// All writable data of every module but the runtime, and the heap as it then was, is made read-only. The
// first write to a page saves it and lifts the protection for good; from then on that page is copied back
// after every execution. So only pages that provably were never written are skipped, and no execution pays a
// system call.
#pragma once

#include <cstdint>

namespace heddle::rt {

// Called on another stack while the main thread, the only one, is suspended.
void take_snapshot();
// Not if it was taken inside the dynamic linker or a crash handler: then every execution needs a fork.
bool snapshot_is_restorable();
void restore_snapshot();

// For a forked execution, in which the kernel may write anywhere; and around changes to the snapshot itself.
void unprotect_snapshot();
// Memory must be as the snapshot should have it.
void protect_snapshot();
// Protects pages again if earlier requests have left many to copy.
void cool_snapshot();

// Returns whether this fault was a first write, which may now be repeated.
bool note_first_write(uintptr_t address);

// For tests of the restore: the first call copies everything, and each later one compares it.
bool matches_full_copy();

}  // namespace heddle::rt
