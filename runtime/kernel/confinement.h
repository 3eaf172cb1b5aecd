// Keeps code that Heddle calls of its own accord from changing anything but its private folder.
//
// A system call is refused unless it is listed as harmless, so one that is unknown here is refused too.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"
#include "heddle/abi/protocol.h"

namespace heddle::rt {

// Outside the private folder, the only devices that may be opened.
inline constexpr const char* kHarmlessDevices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random",
                                                   "/dev/urandom"};

// Before any code of the program has run. `environment` must have room for one more entry.
// `own_descriptor` stays open.
void confine(const Confinement& confinement, char** environment, int own_descriptor);
bool is_confined();
std::string_view private_folder_path();

// Whether the call is about a path that may lie in the private folder, which all threads share.
bool may_use_private_folder(long number, const SystemArguments& arguments);

// For a call that is about to reach the kernel. Ends the execution if it is refused. Returns a result if the
// call has been answered in another way.
std::optional<long> enforce_confinement(long number, const SystemArguments& arguments);

}  // namespace heddle::rt
