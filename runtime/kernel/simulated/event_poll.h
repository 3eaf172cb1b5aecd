// epoll.
#pragma once

#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

// It has been closed for good.
void stop_watching(const OpenFile& file);

}  // namespace heddle::rt::simulated
