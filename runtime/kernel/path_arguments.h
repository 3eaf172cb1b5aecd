// Which arguments of a system call are paths, and what the call does to them.
#pragma once

#include <cstdint>
#include <span>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

enum class PathEffect : uint8_t {
  Looks,
  Opens,         // The flags follow the path.
  ChangesEntry,  // Of its folder. A symbolic link at the end is not followed.
  ChangesFile,   // Its content or attributes. Depending on flags, a link or what that leads to.
};

struct PathArgument {
  long call;
  int8_t folder;  // The index of the descriptor that the path starts from, or -1.
  uint8_t path;
  PathEffect effect;
  const char* verb;  // For messages.
};

// At most two.
std::span<const PathArgument> path_arguments(long call);

// Null if the kernel could not read it either.
const char* path_in(const SystemArguments& arguments, const PathArgument& argument);
int folder_in(const SystemArguments& arguments, const PathArgument& argument);

}  // namespace heddle::rt
