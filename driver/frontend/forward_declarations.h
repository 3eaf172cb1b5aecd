// Classes that a header only declares although its functions take them, so that no argument could be built.
#pragma once

#include <string>
#include <vector>

namespace heddle {

// The headers beside it that define such a class.
std::vector<std::string> headers_of_parameters(const std::string& header);

}  // namespace heddle
