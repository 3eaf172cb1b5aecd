// Making and destroying a lock write to it. The runtime, which takes its uses, checks those against them.
#include <pthread.h>
#include <semaphore.h>

#include "models/model.h"

namespace heddle {

LibraryModels pthread_models() {
  static constexpr LibraryModel kModels[] = {
      {"pthread_mutex_init pthread_mutex_destroy mtx_init mtx_destroy _ZNSt3__15mutexD[12]Ev "
       "_ZNSt3__115recursive_mutex[CD][12]Ev",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_mutex_t))); }},
      {"pthread_cond_init pthread_cond_destroy cnd_init cnd_destroy _ZNSt18condition_variable[CD][12]Ev "
       "_ZNSt3__118condition_variableD[12]Ev",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_cond_t))); }},
      {"pthread_rwlock_init pthread_rwlock_destroy",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_rwlock_t))); }},
      {"pthread_spin_init pthread_spin_destroy",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_spinlock_t))); }},
      {"pthread_barrier_init pthread_barrier_destroy",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_barrier_t))); }},
      {"sem_init sem_destroy",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(sem_t))); }},
      // glibc stores the handle before the thread starts.
      {"pthread_create thrd_create",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_t))); }},
      {"pthread_key_create tss_create",
       [](LibraryCall& call) { call.writes(call.argument(0), call.bytes(sizeof(pthread_key_t))); }},
      {"pthread_join",
       [](LibraryCall& call) {
         call.returns();
         call.writes(call.argument(1), call.bytes(sizeof(void*)));
       }},
      {"thrd_join sem_getvalue",
       [](LibraryCall& call) {
         call.returns();
         call.writes(call.argument(1), call.bytes(sizeof(int)));
       }},
  };
  return kModels;
}

}  // namespace heddle
