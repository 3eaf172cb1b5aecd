// A kernel in memory. Its state is part of the World, so a program that uses descriptors and files needs no
// fork, and every execution starts from the same ones.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"
#include "heddle/abi/protocol.h"
#include "kernel/trap.h"

namespace heddle::rt::simulated {

// Returns nothing for a call that is not simulated, or if this request uses the real kernel.
std::optional<long> make_call(long number, const SystemArguments& arguments, Origin origin);

// Before a request, and outside any fork: what has been read of the real files is kept in the worker.
void start_real_tree();
// After executions that may have changed them. No snapshot may hold a simulated kernel.
void forget_real_tree();

// Of the names and contents below the working folder that the process started in.
uint64_t hash_of_private_files();
// All that the execution has made or changed.
std::vector<ChangedFile> changed_files();

}  // namespace heddle::rt::simulated
