// Prediction finds a deadlock and a race that the recorded run hides, and nothing in their correct twin.
//
// RUN: %scratch && %heddle_cxx -O1 %s -o program
// DEFINE: %{predict} = %heddle run program --strategy predict --jobs 1 --executions
// RUN: %exits 1 %{predict} 2 -- deadlock | FileCheck %s --check-prefix=DEADLOCK
// RUN: %exits 1 %{predict} 12 -- race | FileCheck %s --check-prefix=RACE
// RUN: %{predict} 100 -- correct
// DEADLOCK: 2 threads wait for each other
// RACE: data race on setting
#include <pthread.h>

pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
char mode;
int setting;

void lock_both(pthread_mutex_t* outer, pthread_mutex_t* inner) {
  pthread_mutex_lock(outer);
  pthread_mutex_lock(inner);
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
}

// In the recorded run the locks happen to order the two writes.
void* second(void*) {
  mode == 'd' ? lock_both(&right, &left) : lock_both(&left, &right);
  if (mode == 'r') setting = 2;
  return nullptr;
}

int main(int, char** argv) {
  mode = argv[1][0];
  pthread_t thread;
  pthread_create(&thread, nullptr, second, nullptr);
  setting = 1;
  lock_both(&left, &right);
  pthread_join(thread, nullptr);
}
