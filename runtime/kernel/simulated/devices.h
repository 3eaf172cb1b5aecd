// /dev/null, /dev/zero, /dev/full, /dev/random and /dev/urandom.
#pragma once

#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

// Null if it is none of them.
OpenFile* open_device(const struct stat& status, Object& object, int flags);
OpenFile& open_null_device(Object& object);

}  // namespace heddle::rt::simulated
