; The pass runs under opt, needs no debug information, and never instruments a module twice.
; RUN: opt -load-pass-plugin=%plugin -passes=heddle,heddle -S %s | FileCheck %s --implicit-check-not=heddle.tag

; CHECK-LABEL: @store(
; CHECK: call void @__heddle_write(
; CHECK-NOT: call void @__heddle_write(
; CHECK: call i32 @__heddle_register_sites(ptr @heddle.sites)
; CHECK-NOT: call i32 @__heddle_register_sites
define void @store(ptr %p, ptr addrspace(256) %segment) {
  store i32 1, ptr %p
  store i32 1, ptr addrspace(256) %segment
  ret void
}
