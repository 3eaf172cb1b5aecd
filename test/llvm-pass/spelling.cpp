// A site names its object as the source does, even inside the standard library.
// RUN: %ir -std=c++17 %s | %sites | grep 'at.* _ZN5Store4showERS_i:[0-9]*$\|clEv:[0-9]*$\|Store4edit' | FileCheck %s
#include <atomic>
#include <mutex>
#include <string>

struct Flag { void raise() { value = true; } std::atomic<bool> value; };
struct Node { Node* next; int x, x2; Flag done; };
struct { int hits; int recent[4]; } totals;
inline void clear(int& number) { number = 0; }

struct Store {
  void show(Store& to, int i);
  void edit();
  int first_;
  Node* head_;
  int slots_[4];
  std::mutex mutex_;
  std::atomic<int> count_;
  std::string name_;
};

void Store::show(Store& to, int i) {
  // CHECK: call 'to.mutex_' pthread_mutex_lock flags=4 at {{.*}} < _ZN5Store4showERS_i:[[@LINE+1]]
  std::lock_guard<std::mutex> lock(to.mutex_);
  // CHECK: atomic-update 'count_' at
  ++count_;
  // CHECK: read 'head_' at _ZN5Store4showERS_i:[[@LINE+4]]
  // CHECK: read 'head_->next' at
  // CHECK: read 'head_->next->x' at
  // CHECK: write 'slots_[i]' at
  slots_[i] = head_->next->x;
  Node* node = head_;
  // CHECK: read 'node->x2' at
  // CHECK: write 'node->x' at
  node->x = node->x2;
  // CHECK: atomic-store 'node->done.value' at
  node->done.raise();
  // CHECK: write 'first_' at _Z5clearRi
  clear(first_);
  // CHECK: read 'totals.recent[2]' at
  // CHECK: write 'totals.hits' at
  totals.hits = totals.recent[2];
  // CHECK: write 'i' at
  [&] { i = 1; }();
  head_ = reinterpret_cast<Node*>(&i);
  // CHECK: call 'to.mutex_' pthread_mutex_unlock at
}

// Before C++20 this would be a call into libstdc++.so.
// CHECK: write 'name_' at {{.*}}basic_string{{.*}} < _ZN5Store4editEv
void Store::edit() { name_.clear(); }
