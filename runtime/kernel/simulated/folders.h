// Open folders, and the working folder.
#pragma once

#include "kernel/simulated/node.h"
#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

OpenFile& open_folder(Node& folder, std::string_view name, int flags);

}  // namespace heddle::rt::simulated
