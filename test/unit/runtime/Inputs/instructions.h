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
  // What a snapshot has to keep.
  kReplaceBlock,  // Frees a block of the heap, and reads where the next lies.
  kCountLocally,  // A thread-local variable.
  kPrint,
  kStartHelper,  // A thread of the class's own, which makes the call's remaining instructions.
  kJoinHelper,
  kFill,     // Its second byte chooses part of a large buffer, and whether to write or read it.
  kPoke,     // Likewise, one byte.
  kCompute,  // Its second byte is thousands of accesses to memory of the thread's own.
};
