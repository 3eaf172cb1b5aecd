// How to build each version from its own files.
#pragma once

#include <string>

#include "explore/schedule.h"
#include "jobs/diff/checkout.h"

namespace heddle {

// The recipe with its header, its sources, its include folders and the paths of its compilation database
// taken from `version`. Throws Error if a file is not there; `label` is for that message.
ClassRecipe recipe_in(ClassRecipe recipe, const Both<Checkout>& checkouts, Version version,
                      const std::string& label);

// The compilation database `given`, with the version's own sources and include folders in it. If that changes
// it, the result is in the build cache, since its flags may hold secrets.
std::string database_in(const Both<Checkout>& checkouts, Version version, const std::string& given);

// The recipe of one version, moved to the root of another.
ClassRecipe move_recipe(ClassRecipe recipe, const std::string& from, const std::string& to);

}  // namespace heddle
