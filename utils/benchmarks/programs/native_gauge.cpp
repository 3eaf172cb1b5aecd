// A test of the kind that heddle check generates for Gauge, repeated on native threads.
#include <cstdlib>
#include <thread>

#include "gauge.h"

int main(int argc, char** argv) {
  const long loops = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  for (long loop = 0; loop < loops; ++loop) {
    Gauge gauge;
    const auto calls = [&gauge](int value) {
      gauge.record(value);
      if (gauge.peak() < value) std::abort();
    };
    std::thread one(calls, 1);
    std::thread other(calls, 2);
    one.join();
    other.join();
    if (gauge.samples() != 2) return 1;
  }
}
