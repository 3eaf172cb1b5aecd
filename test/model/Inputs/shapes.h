// Correct classes, each of which needs a test of another shape. With -DFAULT, each has one fault.
#pragma once

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

using Hold = std::unique_lock<std::mutex>;

// Lets another thread in, if there is to be a fault.
inline void gap([[maybe_unused]] Hold& hold) {
#ifdef FAULT
  hold.unlock();
  hold.lock();
#endif
}

class Alarms {
 public:
  using AlarmId = int;

  AlarmId set() {
    const Hold hold(mutex_);
    armed_.push_back(true);
    return 700 + static_cast<int>(armed_.size());
  }
  bool cancel(AlarmId alarm) {
    Hold hold(mutex_);
    if (!armed_[alarm - 701]) return false;
    gap(hold);
    armed_[alarm - 701] = false;
    return true;
  }

 private:
  std::mutex mutex_;
  std::vector<bool> armed_;
};

class Auction {
 public:
  class Lot {
   public:
    explicit Lot(std::shared_ptr<std::atomic<int>> price) : price_(std::move(price)) {}
    bool bid(int price) {
#ifdef FAULT
      if (*price_ != 0 || price == 0) return false;
      *price_ = price;
      return true;
#else
      int none = 0;
      return price != 0 && price_->compare_exchange_strong(none, price);
#endif
    }
    void label(int text) { label_ = text; }
    class Pause {
     public:
      explicit Pause(std::atomic<int>& price) : price_(price) { price_ += 1000; }
      ~Pause() { price_ -= 1000; }

     private:
      std::atomic<int>& price_;
    };
    Pause pause() { return Pause(*price_); }

   private:
    std::shared_ptr<std::atomic<int>> price_;
    int label_ = 0;
  };

  Lot add() {
    const Hold hold(mutex_);
    return Lot(prices_.emplace_back(std::make_shared<std::atomic<int>>(0)));
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<std::atomic<int>>> prices_;
};

// It comes from an out-parameter. A page must be given back, and only once; init must come first.
class Library {
 public:
  struct Page {
    int readers = 0;
  };

  static int connect(Library** out) {
    *out = new Library;
    return 0;
  }
  ~Library() { assert(!page_ || page_->readers == 0); }
  void init() { page_ = std::make_unique<Page>(); }
  Page* borrow() {
    Hold hold(mutex_);
    const int readers = page_->readers;
    gap(hold);
    page_->readers = readers + 1;
    return page_.get();
  }
  void done(Page* page) {
    const Hold hold(mutex_);
    --page->readers;
  }
  void recycle(char* note) {
    const Hold hold(mutex_);
    spare_.push_back(note);
  }
  char* make_note() {
    const Hold hold(mutex_);
    return &notes_[made_++ % sizeof notes_];
  }

 private:
  Library() = default;
  std::mutex mutex_;
  std::unique_ptr<Page> page_;
  std::vector<char*> spare_;
  char notes_[64] = {};
  unsigned made_ = 0;
};

class Pager {
 public:
  void listen(std::function<void()> listener) {
    const Hold hold(list_);
    listener_ = std::make_shared<std::function<void()>>(std::move(listener));
  }
  void page() {
    const Hold paging(paging_);
    Hold hold(list_);
    const auto listener = listener_;
    hold.unlock();
    if (listener && *listener) (*listener)();
  }
  int count() {
    const Hold hold(list_);
    return listener_ ? 1 : 0;
  }
  int pages() {
    const Hold hold(tally_);
    return pages_;
  }
  void flush() {
#ifdef FAULT
    const Hold hold(tally_);
    const Hold paging(paging_);
#else
    const Hold paging(paging_);
    const Hold hold(tally_);
#endif
    pages_ = 0;
  }

 private:
  std::mutex list_;
  std::mutex paging_;
  std::mutex tally_;
  std::shared_ptr<std::function<void()>> listener_;
  int pages_ = 0;
};

class Bell {
 public:
  void listen(std::function<void()> listener) {
    const Hold hold(mutex_);
    listener_ = std::make_shared<std::function<void()>>(std::move(listener));
  }
  void ring() {
    Hold hold(mutex_);
    const auto listener = listener_;
#ifndef FAULT
    hold.unlock();
#endif
    if (listener && *listener) (*listener)();
  }
  bool is_heard() {
    const Hold hold(mutex_);
    return listener_ != nullptr;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<std::function<void()>> listener_;
};

class Badge {
 public:
  Badge() {
    Hold hold(mutex_, std::defer_lock);
#ifndef FAULT
    hold.lock();
#endif
    ++issued_;
  }
  void flash() { ++flashes_; }

 private:
  static inline std::mutex mutex_;
  static inline int issued_ = 0;
  std::atomic<int> flashes_{0};
};

class Reply {
 public:
  void send() {
    Hold hold(mutex_);
    is_sent_ = true;
#ifdef FAULT
    hold.unlock();
#endif
    sent_.notify_all();
  }
  void wait() {
    Hold hold(mutex_);
    sent_.wait(hold, [&] { return is_sent_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable sent_;
  bool is_sent_ = false;
};

// Each thread reports to it as it ends, unless it is gone.
class Roll {
 public:
  ~Roll() {
    const Hold hold(desk_->mutex);
    desk_->roll = nullptr;
  }
  void attend() {
    static thread_local Leaver leaver;
    leaver.desk = desk_;
  }

 private:
  struct Desk {
    std::mutex mutex;
    Roll* roll = nullptr;
  };
  struct Leaver {
    ~Leaver() {
      Hold hold(desk->mutex);
      Roll* const roll = desk->roll;
      gap(hold);
      if (roll != nullptr) ++roll->left_;
    }
    std::shared_ptr<Desk> desk;
  };

  std::shared_ptr<Desk> desk_{new Desk{{}, this}};
  int left_ = 0;
};

// Only the call that starts a new sheet can go wrong. The factory's name is that of a singleton's accessor.
class Stamps {
 public:
  static std::shared_ptr<Stamps> get_instance() { return std::shared_ptr<Stamps>(new Stamps); }
  void take() {
    Hold hold(mutex_);
    if (taken_++ < 40) return;
    const int sheets = this->sheets;
    gap(hold);
    this->sheets = sheets + 1;
  }

  std::atomic<int> sheets{0};

 private:
  Stamps() = default;
  std::mutex mutex_;
  int taken_ = 0;
};

// It applies a change to each of its two copies.
class Mirror {
 public:
  void change(const std::function<void()>& function) {
    std::lock_guard<std::mutex> lock(mutex_);
    function(), ++changes_, function();
  }
  void show(const std::function<void(int)>& function) const { function(changes_); }

 private:
  std::mutex mutex_;
  std::atomic<int> changes_{0};
};
