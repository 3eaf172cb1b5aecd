// Runs the closed test of the header that is given with -include. It uses only what model checkers know too.
#include <pthread.h>

int main() {
  pthread_t threads[test::kThreads];
  for (long index = 0; index < test::kThreads; ++index) {
    const auto start = [](void* own) -> void* { return test::run(reinterpret_cast<long>(own)), nullptr; };
    pthread_create(&threads[index], nullptr, start, reinterpret_cast<void*>(index));
  }
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  test::finish();
}
