// Where the files of one version are.
#pragma once

#include <string>

#include "explore/schedule.h"

namespace heddle {

// The folder that stands for the working directory in `version`, which is a directory or a git revision. A
// revision is written below `scratch`, once; neither the user's files nor their index are touched. Throws
// Error.
std::string folder_of_version(const std::string& version, const std::string& scratch);

// The recipe with its header, its sources and its relative include folders taken from `folder`. Throws Error
// if a file is not there; `label` is for that message.
ClassRecipe recipe_in(ClassRecipe recipe, const std::string& folder, const std::string& label);

// The recipe of one version, moved to the folder of another.
ClassRecipe move_recipe(ClassRecipe recipe, const std::string& from, const std::string& to);

}  // namespace heddle
