// What the simulated kernel takes over from the real process, as that was at the root snapshot.
#pragma once

#include <sys/types.h>

#include <string_view>

namespace heddle::rt::simulated {

struct RealProcess {
  uid_t user;
  gid_t group;
  mode_t creation_mask;
  int descriptor_limit;
  std::string_view working_folder;
};

const RealProcess& real_process();

inline int descriptor_limit() { return real_process().descriptor_limit; }

}  // namespace heddle::rt::simulated
