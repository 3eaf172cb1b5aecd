// Integer comparisons are hooked in a harness, and only there.
// RUN: %ir %s | not grep __heddle_compare
// RUN: %ir -Xclang=-default-function-attr -Xclang=heddle-comparisons %s \
// RUN:   | FileCheck %s --implicit-check-not='call void @__heddle_compare'

// CHECK: sext i32 %a to i64
// CHECK: call void @__heddle_compare(i64 %{{.*}}, i64 -5,
// CHECK: zext i32 %b to i64
// CHECK: call void @__heddle_compare(i64 %{{.*}}, i64 100,
// CHECK: call void @__heddle_compare(i64 %c, i64 7,
// CHECK: call void @__heddle_compare(i64 %c, i64 42,
int compares(int a, unsigned b, long c, void* pointer) {
  int known = 3;
  if (a == -5 || b > 100 || pointer == 0 || known == 4) return 1;
  switch (c) {
    case 7: return 2;
    case 42: return 3;
  }
  return 0;
}
