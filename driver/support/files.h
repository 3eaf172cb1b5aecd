#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle {

// The file's bytes; "-" is standard input. Throws Error.
std::string read_file(const std::string& path);
// Likewise, but it stops reading at the limit. `what` is as in "a baseline".
std::string read_small_file(const std::string& path, size_t most_megabytes, std::string_view what);

// Creates the folder if need be. A reader sees the old file or the new one, never a part, and its mode stays.
// Throws Error.
void write_file(const std::string& path, std::string_view bytes);

// The file that write_file would create or replace, at the end of any links. None for a pipe, a device or an
// open descriptor, to which it appends.
std::optional<std::string> file_to_replace(const std::string& path);

// For a temporary file or folder. LLVM's createUniqueFile would also fill in each % of the folder's path.
std::string unique_name();

// Throws Error now if write_file is bound to fail later. Creates nothing.
void require_writable(const std::string& path);

// Without "." and "..". A relative path starts at `base`, or else at the working directory.
std::string absolute_path(const std::string& path, const std::string& base = "");

// Relative to the working directory if it lies below it, and otherwise unchanged.
std::string display_path(const std::string& path);

// Relative to `folder`, so that the two can move together; absolute if they share only the root.
std::string portable_path(const std::string& path, const std::string& folder);

std::string file_name(const std::string& path);
std::string parent_folder(const std::string& path);
// True for the folder itself too.
bool is_below(const std::string& path, const std::string& folder);
// The innermost of `folder` and those around it that holds `path`.
std::string common_folder(std::string folder, const std::string& path);

}  // namespace heddle
