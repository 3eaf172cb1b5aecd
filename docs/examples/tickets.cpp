// A stress test as it might stand in any project. It passes almost every time.
#include <cassert>
#include <mutex>
#include <thread>

class Tickets {
 public:
  int take() {
#ifdef FIXED
    const std::lock_guard lock(mutex_);
#endif
    return next_++;
  }

 private:
  std::mutex mutex_;
  int next_ = 0;
};

int main() {
  Tickets tickets;
  int theirs = 0;
  std::thread other([&] { theirs = tickets.take(); });
  const int mine = tickets.take();
  other.join();
  assert(mine != theirs);
}
