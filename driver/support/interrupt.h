// Ctrl-C, SIGTERM and SIGHUP: the first asks the job to wind up, a second Ctrl-C or SIGTERM ends the process.
#pragma once

namespace heddle {

void catch_interrupts();
bool interrupted();
// 0 if there was none.
double seconds_since_interrupt();

}  // namespace heddle
