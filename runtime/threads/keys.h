// Thread-specific data. libc would keep it in the control block, which no snapshot restores.
#pragma once

#include "world/execution.h"

namespace heddle::rt {

// These return 0 or an error number.
int create_key(unsigned* key, void (*destructor)(void*));
int delete_key(unsigned key);
int set_key_value(unsigned key, const void* value);
void* key_value(unsigned key);

void destroy_key_values(Thread& thread);

}  // namespace heddle::rt
