// Brings back an earlier state of the process, without a fork.
//
// The root snapshot is taken once, just before the first thread starts. It watches the writable data of every
// module but the runtime, and the heap as it then was. An inner snapshot may be taken at any later point,
// with all its threads, and saves what differs from the root. There is at most one.
#pragma once

#include <cstdint>

namespace heddle::rt {

// These two are called on another stack, while every thread is suspended.
void take_root_snapshot();
// In place of any earlier one. Returns false, and does nothing, if a thread is not on its own stack, or there
// are too many locks and atomics to copy.
bool take_inner_snapshot();

// Not if it was taken inside the dynamic linker or a crash handler: then every execution needs a fork.
bool root_is_restorable();
bool has_inner_snapshot();

// Gives up the inner snapshot.
void restore_root_snapshot();
void restore_inner_snapshot();

// Of all that the program could see and that differs from the inner snapshot. Not of the threads' stacks.
uint64_t hash_of_changes();

// For a forked execution, in which the kernel may write anywhere; and around changes to the root itself.
void unprotect_snapshots();
// These two expect the root to have just been restored. The second only acts if there is much to copy.
void protect_root_snapshot();
void cool_root_snapshot();

// Returns whether this fault was a first write, which may now be repeated.
bool note_first_write(uintptr_t address);
bool is_watched_by_snapshot(uintptr_t address);

// For tests of the restore: the first call copies everything, and each later one compares it.
bool matches_full_copy();

}  // namespace heddle::rt
