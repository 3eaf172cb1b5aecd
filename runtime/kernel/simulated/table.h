// The table of descriptors.
#pragma once

#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

// Takes over those that the real process has open.
void inherit_descriptors();

// Null if it is not open. This one has no effect...
inline OpenFile* file_at(int descriptor) {
  const List<Descriptor>& table = state().descriptors;
  return static_cast<size_t>(descriptor) < table.size() ? table[descriptor].file : nullptr;
}
// ...this one conflicts with closing it...
OpenFile* look_at_descriptor(int descriptor);
// ...and this one races with that too.
OpenFile* use_descriptor(int descriptor);

// The lowest that is free, or -EMFILE. Of the flags, O_CLOEXEC counts.
long new_descriptor(OpenFile& file, int flags, int lowest = 0);
long new_descriptors(OpenFile& first, OpenFile& second, int flags, int* descriptors);

// Holds the file for as long as `action` runs.
long with_file(int descriptor, auto action) {
  OpenFile* file = use_descriptor(descriptor);
  if (file == nullptr || (file->flags & O_PATH) != 0) return -EBADF;
  const Held held(*file);
  return action(*file);
}

template <class File>
long with_kind(int descriptor, long error, auto action) {
  return with_file(descriptor, [&](OpenFile& file) -> long {
    return file.kind == File::kKind ? action(static_cast<File&>(file)) : error;
  });
}

}  // namespace heddle::rt::simulated
