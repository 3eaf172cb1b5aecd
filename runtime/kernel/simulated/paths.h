// From a path to a node, as in path_resolution(7).
#pragma once

#include "kernel/simulated/node.h"

namespace heddle::rt::simulated {

// Whether a link at the end of a path is followed.
enum class LastLink : uint8_t { Kept, FollowedBySlash, FollowedWithoutSlash, Followed };

struct Place {
  long error = 0;
  Node* folder = nullptr;
  Entry* entry = nullptr;  // Null for "/", "." and "..".
  Node* node = nullptr;    // Null if the folder has no such entry.
  std::string_view last;
  bool ends_in_slash = false;
};

Place find_place(int start, const char* path, LastLink last_link = LastLink::Kept);
// The same, but the node has to exist. Of the flags, AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH count.
Place find_node(int start, const char* path, int flags);

// Returns 0 if the folder may get, or lose, the entry.
long check_changeable(const Place& place);
// Gives the entry a new node.
Node& create_node(const Place& place, mode_t mode);

Node& root_folder();
Node& working_folder();
void set_working_folder(Node& folder);
// Empty if it has been removed.
std::string_view path_of_folder(const Node& folder);

}  // namespace heddle::rt::simulated
