#pragma once

#include <memory>
#include <mutex>

// Keeps the entries since the page last filled up.
class Journal {
 public:
  void append(int entry) {
    std::lock_guard<std::mutex> lock(mutex_);
    if (page_->used == kEntries) page_ = std::make_unique<Page>();
    page_->entries[page_->used++] = entry;
  }

  // The oldest entry that is kept, or -1.
  int first() const {
    std::unique_lock<std::mutex> lock(mutex_);
    const Page* page = page_.get();
    if (page->used == 0) return -1;
    return page->entries[0];
  }

  int kept() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return page_->used;
  }

 private:
  static constexpr int kEntries = 6;

  struct Page {
    int entries[kEntries] = {};
    int used = 0;
  };

  mutable std::mutex mutex_;
  std::unique_ptr<Page> page_ = std::make_unique<Page>();
};
