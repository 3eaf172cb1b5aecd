// flock, and the record locks of fcntl.
#pragma once

#include "kernel/simulated/node.h"
#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

struct FileLock {
  const OpenFile* owner;  // Null: the process, whose threads all share its record locks.
  bool is_flock;          // The two kinds know nothing of each other.
  bool is_exclusive;
  Range range;
};

long lock_whole_file(int descriptor, int operation);
long control_locks(OpenFile& file, int command, long argument);

// As any descriptor of the file is closed, and as the last of an open file is.
void drop_locks_of_process(Node& node);
void drop_locks_of(const OpenFile& file);

}  // namespace heddle::rt::simulated
