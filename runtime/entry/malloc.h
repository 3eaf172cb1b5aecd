// malloc and its family. operator new and delete call these.
#pragma once

namespace heddle::rt {

// Once, as the process starts, so that a call of free through a pointer can be told from a library's own.
void find_deallocators();

}  // namespace heddle::rt
