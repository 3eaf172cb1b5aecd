// Opening what lies in the tree, and open regular files.
#pragma once

#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

// As openat, but without a descriptor. Returns 0 or -errno.
long open_path(int start, const char* path, int flags, mode_t mode, OpenFile*& file);

}  // namespace heddle::rt::simulated
