// `heddle merge`: joins the reports of a sharded search.
#pragma once

#include <string>
#include <vector>

#include "config/search_options.h"

namespace heddle {

int merge_reports(const std::vector<std::string>& paths, const SearchOptions& options);

}  // namespace heddle
