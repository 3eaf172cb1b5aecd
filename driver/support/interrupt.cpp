#include "support/interrupt.h"

#include <atomic>
#include <chrono>
#include <csignal>

namespace heddle {
namespace {

std::atomic<std::chrono::steady_clock::time_point> first_interrupt;
std::atomic<bool> acknowledged;

bool was_signalled() { return first_interrupt.load() != std::chrono::steady_clock::time_point(); }

void on_interrupt(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (!was_signalled()) first_interrupt = now;
  // timeout(1) and some shells deliver one request twice: to the process and to its group.
  if (now - first_interrupt.load() < std::chrono::milliseconds(200)) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
}

bool interrupted() { return was_signalled() && !acknowledged; }

void acknowledge_interrupt() { acknowledged = was_signalled(); }

}  // namespace heddle
