// A Clang of another version gets a plain message. This library makes ours claim to be Clang 17.
// RUN: %scratch && %clang -shared -fPIC %s -o older.so
// RUN: %heddle flags --compile > %t.rsp
// RUN: not env LD_PRELOAD=./older.so %clang @%t.rsp -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: heddle: error: this Heddle is for Clang {{[0-9]+}}, but the compiler is Clang 17. Use heddle-cc
void LLVMGetVersion(unsigned* major, unsigned* minor, unsigned* patch) { *major = 17; }
