// Uses of locks and threads that POSIX leaves undefined.
//
// The call then does what glibc's would, so that the search gets past it. The execution ends as a Misuse
// unless it fails in another way first.
#pragma once

#include <string_view>

namespace heddle::rt {

// For the running intercepted call. `what` is a literal. Returns false if misuse is allowed.
bool note_misuse(std::string_view what);

// For a misuse that glibc answers with this error, which is returned. A program that looks at it has its
// answer.
int refuse_misuse(std::string_view what, int error);

}  // namespace heddle::rt
