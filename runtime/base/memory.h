// The runtime's own memory. It is never part of a snapshot.
//
// operator new serves from a mapping that forked executions share with their worker, so that what a strategy
// learns and what an execution finds outlives the fork. A container must therefore itself live in that
// mapping, never in a global.
#pragma once

namespace heddle::rt {

void start_own_memory();
// For a child that the program itself has forked, which is no part of the search.
void unshare_own_memory();

}  // namespace heddle::rt
