// The ledger of workloads.c as C++ is written. -DEXTRA names what each thread does besides.
#include <cassert>
#include <cerrno>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>

std::mutex ledger_mutex;
long credit = 0;
long debit = 0;
thread_local int bookings = 0;

void nothing() {}

void thread_locals() { errno = ++bookings; }

void stream() {
  std::ostringstream text;
  text << 42;
}

void exception() {
  try {
    throw std::runtime_error("declined");
  } catch (const std::runtime_error&) {
    ++bookings;
  }
}

int main() {
  std::vector<std::thread> threads;
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([] {
      EXTRA();
      for (int call = 0; call < 2; ++call) {
        const std::lock_guard<std::mutex> lock(ledger_mutex);
        ++credit;
        --debit;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  assert(credit + debit == 0);
}
