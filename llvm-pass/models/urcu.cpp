// liburcu, in all its flavours, as it is called without _LGPL_SOURCE.
#include "models/model.h"

namespace heddle {
namespace {

void defers(LibraryCall& call, unsigned callback) {
  call.calls_back(callback, LibraryState::RcuReaders, LibraryState::RcuCallbacksDone);
  call.releases(call.state(LibraryState::RcuReaders));
}

void publishes(LibraryCall& call, unsigned value) {
  call.step(LibraryStep::Contend, call.state(LibraryState::RcuReaders));
  call.releases(call.argument(value));
  call.returns();
  call.acquires(call.result());
}

}  // namespace

LibraryModels urcu_models() {
  using enum LibraryStep;
  using enum LibraryState;
  static constexpr LibraryModel kModels[] = {
      {"urcu_*_read_lock urcu_qsbr_thread_online urcu_*_register_thread",
       [](LibraryCall& call) {
         call.step(Contend, call.state(RcuReaders));
         call.returns();
         call.acquires(call.state(RcuGracePeriods));
       }},
      {"urcu_*_read_unlock urcu_qsbr_quiescent_state urcu_qsbr_thread_offline urcu_*_unregister_thread",
       [](LibraryCall& call) {
         call.step(Contend, call.state(RcuReaders));
         call.releases(call.state(RcuReaders));
       }},
      {"urcu_*_synchronize_rcu",
       [](LibraryCall& call) {
         call.step(Contend, call.state(RcuReaders));
         call.releases(call.state(RcuGracePeriods));
         call.returns();
         call.acquires(call.state(RcuReaders));
       }},
      {"urcu_*_call_rcu", [](LibraryCall& call) { defers(call, 1); }},
      {"urcu_*_defer_rcu", [](LibraryCall& call) { defers(call, 0); }},
      {"urcu_*_barrier urcu_*_defer_barrier_thread",
       [](LibraryCall& call) {
         call.returns();
         call.acquires(call.state(RcuCallbacksDone));
       }},
      // A reader passes only the value that it has loaded, so the order goes with the value.
      {"rcu_set_pointer_sym rcu_xchg_pointer_sym urcu_bp_set_pointer_sym urcu_bp_xchg_pointer_sym",
       [](LibraryCall& call) { publishes(call, 1); }},
      {"rcu_cmpxchg_pointer_sym urcu_bp_cmpxchg_pointer_sym", [](LibraryCall& call) { publishes(call, 2); }},
      {"rcu_dereference_sym urcu_bp_dereference_sym",
       [](LibraryCall& call) { call.acquires(call.argument(0)); }},
  };
  return kModels;
}

}  // namespace heddle
