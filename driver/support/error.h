#pragma once

#include <stdexcept>

namespace heddle {

// The job cannot be done. The message is for the user: main prints it and exits with kExitError.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr int kExitClean = 0;
inline constexpr int kExitFinding = 1;
inline constexpr int kExitError = 2;

}  // namespace heddle
