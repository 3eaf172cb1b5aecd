// Deadlocks in which one expression stands for several locks, or one lock has several expressions.
#include <pthread.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

constexpr int kSeats = 9;

struct Seat {
  int meals = 0;
  std::mutex fork;
};

struct Table {
  char label[3];
  std::array<Seat, kSeats> seats;
} table;

std::atomic<int> seated{0};

void wait_until_seated(int count) {
  ++seated;
  while (seated < count) std::this_thread::yield();
}

void dine(Seat* seats, int count) {
  std::vector<std::thread> guests;
  for (int seat = 0; seat < count; ++seat) {
    guests.emplace_back([=] {
      const std::lock_guard own(seats[seat].fork);
      wait_until_seated(count);
      const std::lock_guard next(seats[(seat + 1) % count].fork);
    });
  }
  for (std::thread& guest : guests) guest.join();
}

void pass(Seat& from, Seat& to) {
  const std::lock_guard first(from.fork);
  wait_until_seated(2);
  const std::lock_guard second(to.fork);
}

void swap_seats() {
  Seat one;
  Seat other;
  std::thread guest([&] { pass(one, other); });
  pass(other, one);
  guest.join();
}

void order() {
  std::mutex kitchen;
  std::mutex till;
  std::condition_variable bell;
  bool ordered = false;
  std::thread cook([&] {
    std::unique_lock lock(kitchen);
    wait_until_seated(2);
    while (!ordered) bell.wait(lock);
    wait_until_seated(4);
    const std::lock_guard paid(till);
  });
  const std::lock_guard paying(till);
  wait_until_seated(2);
  kitchen.lock();
  ordered = true;
  bell.notify_one();
  kitchen.unlock();
  wait_until_seated(4);
  kitchen.lock();
  cook.join();
}

std::mutex salt;

void season(std::mutex& pepper) {
  std::thread([&] { std::lock(salt, pepper); }).join();
  pepper.lock();
}

void idle() {
  std::mutex door;
  std::condition_variable guest_arrived;
  std::vector<std::thread> waiters;
  for (int count = 0; count < 3; ++count) {
    waiters.emplace_back([&] {
      pthread_setname_np(pthread_self(), "waiter");
      std::unique_lock lock(door);
      for (;;) guest_arrived.wait(lock);
    });
  }
  waiters.front().join();
}

int main(int, char** arguments) {
  const auto is = [&](const char* name) { return std::strcmp(arguments[1], name) == 0; };
  if (is("global")) dine(table.seats.data(), kSeats);
  if (is("heap")) dine(new Seat[3], 3);
  if (is("swap")) swap_seats();
  if (is("order")) order();
  if (is("season")) season(*new std::mutex);
  if (is("idle")) idle();
  std::thread([] { ++seated; }).join();
  return seated;
}
