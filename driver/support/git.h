#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle {

// What git prints, trimmed, or none if it fails. With `index`, it uses that file in place of the user's.
// Throws Error if there is no git.
std::optional<std::string> git(std::vector<std::string> words, const std::string& index = "");

}  // namespace heddle
