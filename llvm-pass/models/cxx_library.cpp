// What libstdc++ and libc++ do inside their shared libraries, mostly to counts of owners. The last owner runs
// the program's destructors.
#include "models/model.h"

namespace heddle {

// atomic<shared_ptr> of libstdc++ 12 guards its pointer with a spin lock that a load leaves with a relaxed
// order.
bool releases_despite_order(llvm::StringRef function) {
  return function.starts_with("_ZNKSt10_Sp_atomic") && function.contains("unlock");
}

LibraryModels cxx_library_models() {
  using enum LibraryStep;
  static constexpr uint64_t kAfterVtable = sizeof(void*);
  static constexpr LibraryModel kModels[] = {
      {"__cxa_begin_catch",
       [](LibraryCall& call) {
         call.returns();
         call.step(BeginCatch, call.result());
       }},
      {"__cxa_end_catch", [](LibraryCall& call) { call.step(EndCatch, call.nothing()); }},
      {"_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv _ZNSt15__exception_ptr13exception_ptrD[12]Ev "
       "_ZNSt15__exception_ptr13exception_ptraS* _ZNSt13exception_ptrD[12]Ev _ZNSt13exception_ptraS*",
       [](LibraryCall& call) { call.step(DropBlock, call.member(call.argument(0), 0)); }},
      // Their first member is an exception_ptr.
      {"_ZNSt16nested_exceptionD[012]Ev _ZNSt13__future_base12_Result_baseD[012]Ev",
       [](LibraryCall& call) { call.step(DropBlock, call.member(call.argument(0), kAfterVtable)); }},
      {"_ZNSt3__119__shared_weak_count14__release_weakEv",
       [](LibraryCall& call) {
         call.step(Update, call.beyond(call.argument(0), kAfterVtable + sizeof(long)));
       }},
      {"_ZNSt3__17promiseIvED[12]Ev _ZNSt3__16futureIvED[12]Ev _ZNSt3__16futureIvE3getEv "
       "_ZNSt3__113shared_futureIvED[12]Ev _ZNSt3__113shared_futureIvEaS*",
       [](LibraryCall& call) {
         call.step(Update, call.beyond(call.member(call.argument(0), 0), kAfterVtable));
       }},
      {"_ZNSt6localeD[12]Ev _ZNSt6localeaS* _ZNSt3__16localeD[12]Ev _ZNSt3__16localeaS* "
       "_ZNSt*8ios_baseD[012]Ev _ZNSt*9basic_iosI*D[012]Ev _ZNSt*stream*D[012]Ev "
       "_ZNSt*basic_*bufI*D[012]Ev _ZNS[iod]D[012]Ev "
       "_ZNKSt*14default_deleteI*stream*() _ZNKSt*14default_deleteI*S[iod]EclE*() "
       "_ZNSt15_Sp_counted_ptrI*stream*() "
       "_Z*St*8_DestroyI*stream*() _Z*St*destroy_at*stream*()",
       [](LibraryCall& call) {
         call.set_flag(kSiteDropsLocale);
         call.step(DropLocale, call.argument(0));
       }},
      {"_ZNSt*3pmr15memory_resource8allocate*() _ZNSt*3pmr15memory_resource10deallocate*()",
       [](LibraryCall& call) { call.step(UseMemoryResource, call.argument(0)); }},
  };
  return kModels;
}

}  // namespace heddle
