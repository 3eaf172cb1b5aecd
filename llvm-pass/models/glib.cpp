// GLib. Its recursive and reader-writer locks and its threads are those of pthreads, and need no model.
#include "models/model.h"

namespace heddle {
namespace {

void waits_for(LibraryCall& call, LibraryCall::Pointer object) {
  call.step(LibraryStep::Contend, object);
  call.returns();
  call.acquires(object);
}

// A pool or a main loop will call this argument. Which pool or loop does not show, so all count as one.
void hands_over(LibraryCall& call, unsigned callback) {
  call.calls_back(callback, LibraryState::GlibJobs, LibraryState::GlibJobsDone);
  call.releases(call.state(LibraryState::GlibJobs));
}

}  // namespace

LibraryModels glib_models() {
  using enum LibraryStep;
  using enum LibraryState;
  static constexpr LibraryModel kModels[] = {
      {"g_mutex_lock g_bit_lock g_pointer_bit_lock g_async_queue_lock g_async_queue_pop "
       "g_async_queue_try_pop g_async_queue_timeout_pop g_async_queue_timed_pop g_main_context_acquire",
       [](LibraryCall& call) { waits_for(call, call.argument(0)); }},
      {"g_mutex_trylock g_bit_trylock g_pointer_bit_trylock",
       [](LibraryCall& call) {
         call.step(Contend, call.argument(0));
         call.returns();
         call.acquires(call.if_result(call.argument(0)));
       }},
      {"g_mutex_unlock g_bit_unlock g_pointer_bit_unlock g_async_queue_unlock g_main_context_release",
       [](LibraryCall& call) { call.releases(call.argument(0)); }},
      {"g_async_queue_push g_async_queue_push_front g_async_queue_push_sorted",
       [](LibraryCall& call) {
         call.step(Contend, call.argument(0));
         call.releases(call.argument(0));
       }},
      {"g_async_queue_*pop_unlocked",
       [](LibraryCall& call) {
         call.releases(call.argument(0));
         waits_for(call, call.argument(0));
       }},
      {"g_cond_wait g_cond_wait_until",
       [](LibraryCall& call) {
         call.releases(call.argument(1));
         call.returns();
         call.acquires(call.argument(1));
       }},
      // Their macros first load the same word.
      {"g_once_init_enter g_once_init_enter_pointer g_once_impl",
       [](LibraryCall& call) {
         call.step(Contend, call.argument(0));
         call.returns();
         call.step(Update, call.argument(0));
       }},
      {"g_once_init_leave g_once_init_leave_pointer g_atomic_ref_count_dec g_object_unref "
       "g_atomic_rc_box_release g_atomic_rc_box_release_full g_bytes_unref g_hash_table_unref "
       "g_array_unref g_ptr_array_unref g_async_queue_unref",
       [](LibraryCall& call) {
         call.step(Contend, call.argument(0));
         call.step(Update, call.argument(0));
       }},
      {"g_thread_pool_new g_thread_pool_new_full g_idle_add g_idle_add_once",
       [](LibraryCall& call) { hands_over(call, 0); }},
      {"g_idle_add_full g_timeout_add g_timeout_add_once g_timeout_add_seconds g_main_context_invoke "
       "g_source_set_callback",
       [](LibraryCall& call) { hands_over(call, 1); }},
      {"g_timeout_add_full g_timeout_add_seconds_full g_main_context_invoke_full",
       [](LibraryCall& call) { hands_over(call, 2); }},
      {"g_thread_pool_push g_source_attach g_main_loop_quit",
       [](LibraryCall& call) {
         call.step(Contend, call.state(GlibJobs));
         call.releases(call.state(GlibJobs));
       }},
      {"g_thread_pool_free", [](LibraryCall& call) { waits_for(call, call.state(GlibJobsDone)); }},
      {"g_main_loop_run", [](LibraryCall& call) { waits_for(call, call.state(GlibJobs)); }},
      // Up to 2.74 it has an allocator of its own.
      {"g_slice_alloc g_slice_alloc0 g_slice_copy",
       [](LibraryCall& call) {
         call.returns();
         call.allocates(call.result(), call.count(0));
       }},
  };
  return kModels;
}

}  // namespace heddle
