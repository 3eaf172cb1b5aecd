// Failed assertions and escaped exceptions.
#pragma once

namespace heddle::rt {

// Remembers where, since the stack is gone by the time that an exception is known to escape.
void note_throw(const void* exception);

// std::terminate ends here too, called from a library.
[[noreturn]] void abort_program(bool called_by_program);
[[noreturn]] void fail_assertion(const char* condition);

}  // namespace heddle::rt
