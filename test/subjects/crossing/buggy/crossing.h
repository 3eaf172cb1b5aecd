#pragma once

#include <atomic>
#include <mutex>
#include <thread>

// A one-lane bridge. Each call returns how many have crossed, itself included.
class Crossing {
 public:
  int go_east() { return cross(0); }
  int go_west() { return cross(1); }

 private:
  int cross(int side) {
    std::lock_guard<std::mutex> queue(queues_[side]);
    wants_[side] = true;
    while (wants_[1 - side]) std::this_thread::yield();
    const int crossed = ++crossed_;
    wants_[side] = false;
    return crossed;
  }

  std::mutex queues_[2];
  std::atomic<bool> wants_[2] = {};
  int crossed_ = 0;
};
