#include "support/interrupt.h"

#include <atomic>
#include <chrono>
#include <csignal>

namespace heddle {
namespace {

std::atomic<std::chrono::steady_clock::time_point> first_interrupt;

void on_interrupt(int signal) {
  if (!interrupted()) first_interrupt = std::chrono::steady_clock::now();
  // Whatever reads the output has most likely had the signal too, and the files are still to be written.
  std::signal(SIGPIPE, SIG_IGN);
  // timeout(1) and some shells deliver one request twice: to the process and to its group. A terminal that
  // closes does so at any distance.
  if (signal == SIGHUP || seconds_since_interrupt() < 0.2) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
  // Under nohup the job is meant to go on.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, on_interrupt);
}

bool interrupted() { return first_interrupt.load() != std::chrono::steady_clock::time_point(); }

double seconds_since_interrupt() {
  if (!interrupted()) return 0;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - first_interrupt.load()).count();
}

}  // namespace heddle
