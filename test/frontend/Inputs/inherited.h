// A correct class whose methods all come from a base, and whose handle inherits from weak_ptr.
#pragma once

#include <list>
#include <memory>
#include <mutex>

template <class Key>
class RosterBase {
  struct Entry {
    Key key;
  };
  class PrivateHandle : public std::weak_ptr<Entry> {
   public:
    using std::weak_ptr<Entry>::weak_ptr;
  };

 public:
  using Handle = PrivateHandle;

  Handle append(Key key) {
    std::lock_guard<std::mutex> lock(mutex_);
    entries_.push_back(std::make_shared<Entry>(Entry{key}));
    return Handle(entries_.back());
  }
  bool insert_twin(const Handle& of) {
    const std::shared_ptr<Entry> entry = of.lock();
    if (entry) append(entry->key);
    return entry != nullptr;
  }
  template <class K = Key, class Visitor>
  void visit(const std::common_type_t<K>& key, Visitor&& visitor) {
    std::lock_guard<std::mutex> lock(mutex_);
    for (const std::shared_ptr<Entry> entry : entries_) {
      if (entry->key == key) visitor(entry->key);
    }
  }
  void swap(RosterBase& other) { entries_.swap(other.entries_); }

 private:
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;
};

struct Roster : RosterBase<int> {};
