// heddle.toml.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "config/option.h"
#include "config/settings.h"

namespace heddle {

inline constexpr const char* kConfigFileName = "heddle.toml";
inline constexpr size_t kMostConfigMegabytes = 1;

// Each command's own options, by its name.
using CommandTables = std::map<std::string, OptionTable>;

// `path` is for messages and relative paths. Throws Error.
void apply_config(std::string_view text, const std::string& path, Settings& settings,
                  const CommandTables& commands = {});

}  // namespace heddle
