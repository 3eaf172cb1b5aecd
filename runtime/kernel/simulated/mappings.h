// mmap. A mapping is a block of the program's heap, so a snapshot restores it, and using it after munmap is a
// use after free. That of a file is a copy, which calls on the file keep up to date. What only real pages can
// do, such as guards and code, needs a fork.
#pragma once

#include "kernel/simulated/node.h"

namespace heddle::rt::simulated {

// Before a file's content is read, and after this part of it has changed.
void take_in_mappings(Node& node);
void update_mappings(Node& node, Range changed);

}  // namespace heddle::rt::simulated
