// Ctrl-C and SIGTERM: the first asks the job to wind up, the second ends the process.
#pragma once

namespace heddle {

void catch_interrupts();
bool interrupted();
// Lets the job run the program again, to deliver what it has. A second request still ends the process.
void acknowledge_interrupt();

}  // namespace heddle
