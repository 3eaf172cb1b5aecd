// Calls keep the shadow stack, whichever way they end.
// RUN: %ir -fno-pic %s | FileCheck %s
// RUN: %ir %s | %sites | FileCheck %s --check-prefix=SITES

// A copy relocation would put the pointer in the program's own data.
// CHECK: @__heddle_frame = external global ptr
// CHECK: @llvm.global_ctors = {{.*}} { i32 0, ptr @heddle.register_sites, ptr null }
struct Base { virtual ~Base(); virtual void run(); };
extern "C" {
void may_throw();
unsigned long strlen(const char*);
int lookup(int) __attribute__((const));

// CHECK-LABEL: @catches(
// CHECK: [[FRAME:%.*]] = load ptr, ptr @__heddle_frame
// CHECK: store volatile i32 %{{.*}}, ptr [[FRAME]]
// CHECK: [[NEXT:%.*]] = getelementptr i32, ptr [[FRAME]], i32 1
// CHECK: store volatile ptr [[NEXT]], ptr @__heddle_frame
// CHECK-NEXT: invoke void @may_throw()
// CHECK: store ptr [[FRAME]], ptr @__heddle_frame
// CHECK: landingpad
// CHECK-NEXT: catch
// CHECK-NEXT: store ptr [[FRAME]], ptr @__heddle_frame
// SITES: call '' __cxa_end_catch flags=8 at catches:[[@LINE+1]]
void catches() { try { may_throw(); } catch (...) {} }

// CHECK-LABEL: @exempt_catches(
// CHECK-NOT: store {{.*}}__heddle_frame
// CHECK: landingpad
// CHECK: store ptr %{{.*}}, ptr @__heddle_frame
__attribute__((disable_sanitizer_instrumentation)) void exempt_catches() { try { may_throw(); } catch (...) {} }

// CHECK-LABEL: @library(
// CHECK: call i64 @__heddle_library_strlen(
// SITES: call '*text' strlen flags=4 at library
unsigned long library(const char* text) { return strlen(text); }

// CHECK-LABEL: @traps(
// CHECK: store volatile i32
// CHECK-NEXT: sdiv i32 %a, %b
// CHECK-NOT: store volatile
// CHECK: sdiv i32 %a, 3
// SITES: trap '' at traps
// SITES-NOT: trap
int traps(int a, int b) { return a / b + a / 3; }

// The vtable pointer is read, its constant slots are not.
// CHECK-LABEL: @destroys(
// CHECK: @__heddle_read(ptr %object, i32 8,
// CHECK-NOT: @__heddle_read
// CHECK: ret void
// SITES: deallocation '*number' _ZdlPvm at destroys
void destroys(Base* object, int* number) { object->run(); delete number; }

// CHECK-LABEL: @impure(
__attribute__((pure)) int impure(int* p) { return lookup(*p); }
}

// CHECK-LABEL: define {{.*}} @_ZN4BaseD2Ev(
// CHECK: @__heddle_write_vtable(ptr %this,
Base::~Base() { may_throw(); }

// CHECK-NOT: attributes {{.*}} memory(
