// Files that are only read, before the snapshot: a time zone, a locale, a configuration file. That changes
// nothing that a later execution could see, so it need not cost a fork for each.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

// Returns nothing for any other call, and after the snapshot.
std::optional<long> read_early(long number, const SystemArguments& arguments);

std::optional<long> position_of_early_file(int descriptor);

// Forks share the positions of the files that are still open. This puts them back.
void rewind_early_files();

}  // namespace heddle::rt
