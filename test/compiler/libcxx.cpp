// With libc++ too, a race inside a container is found, and correct use of the library raises no alarm.
// RUN: %scratch
// RUN: %heddle_cxx -stdlib=libc++ -std=c++20 %s -o program
// RUN: %finds_nothing ./program
// RUN: %finds_bug ./program -- unlocked | FileCheck %s
// CHECK: data race
// RUN: %finds_bug ./program -- unlocked string | FileCheck %s --check-prefix=STRING
// STRING: data race on log
// RUN: %exits 1 %heddle check %subjects/shelf/buggy/shelf.h --jobs 1 --executions 5000 --fail-fast -- -stdlib=libc++ \
// RUN:   | FileCheck %s --check-prefix=CLASS
// CLASS: deadlock: swap
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <semaphore>
#include <string>
#include <thread>

int main(int argc, char**) {
  auto names = std::make_shared<std::map<int, std::string>>();
  std::weak_ptr<void> watcher = names;
  std::string log;
  std::mutex mutex;
  std::binary_semaphore started(0);
  const auto add = [&, names](int key) {
    std::unique_lock lock(mutex, std::defer_lock);
    if (argc == 1) lock.lock();
    if (argc != 2) log.push_back('x');
    if (argc != 3) (*names)[key] = std::string(40, 'x');
    return key;
  };
  std::thread first([&started, add, watcher] { started.release(); add(1); });
  std::future<int> second = std::async(std::launch::async, add, 2);
  started.acquire();
  first.join();
  return second.get() == 2 && names->size() == 2 ? 0 : 1;
}
