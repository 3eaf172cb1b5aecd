// The language of the interpreter. An instruction is two bytes: what to do, and to which of two objects.
#pragma once

enum Instruction : char {
  kLoad,
  kStore,
  kAdd,
  kCompareExchange,
  kSkipIfSet,
  kLockedAdd,
  kTryLockedAdd,
  kNestedLocks,
  kSharedRead,
  kExclusiveAdd,
  kAwait,
  kSignal,
  kTakePermit,
  kGivePermit,
  kOnce,
  kInstructionCount,
  kRace,  // Its second byte chooses an unguarded access to one word, and where in that.
};
