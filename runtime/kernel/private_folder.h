// The folder in which a confined execution starts, and how to tell whether a path leads out of it.
#pragma once

#include <cstdint>
#include <string_view>

#include "heddle/abi/protocol.h"

namespace heddle::rt {

// Makes a new folder, so that nothing is ever emptied that held anybody's files, and goes there.
// Returns its path.
const char* enter_private_folder(const Confinement& confinement);
void empty_private_folder();
// Of the names and contents in it.
uint64_t hash_private_folder();

enum class Location : uint8_t { Private, Allowed, Outside };
enum class LastLink : uint8_t { Followed, NotFollowed };

// Where a change to this path would take effect. The kernel resolves it, so links and ".." count as they
// really lead. A path that does not exist lies where its nearest existing folder does.
Location locate_path(int start, std::string_view path, LastLink last_link);
Location locate_descriptor(int descriptor);

}  // namespace heddle::rt
