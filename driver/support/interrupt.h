// Ctrl-C and SIGTERM: the first asks the job to wind up, the second ends the process.
#pragma once

namespace heddle {

void catch_interrupts();
bool interrupted();

}  // namespace heddle
