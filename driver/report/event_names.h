// The events and threads of one execution, in the words of the user's source.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "explore/explorer.h"
#include "report/events.h"
#include "report/place.h"
#include "report/weak_accesses.h"

namespace heddle {

class SyncNames;

// An access to some part of a library object, such as a map's node or a shared_ptr's count.
bool is_library_detail(const Event& event, const Place& place);

// Each event that it is asked about must be an element of the execution's trace.
class EventNames {
 public:
  // With the path of the `program` that made the execution, it can name the elements of global arrays.
  explicit EventNames(const Execution& execution, std::string program = "");
  ~EventNames();

  const Places& places() const { return places_; }
  const Place& place(const Event& event) const { return places_.of(event); }
  // "main", "thread 2", or the program's own name for it: "worker", or "worker #2" if there are several.
  std::string thread(ThreadId id) const;
  // "read   balance_ → 10"
  std::string text(const Event& event) const;
  // What the event touches; empty if nothing names it.
  std::string object(const Event& event) const;
  // "waits for mutex_, held by thread 2"
  std::string stuck_text(ThreadId id) const;
  // The locks that it holds when the execution ends.
  std::vector<std::string> held_locks(ThreadId id) const;
  // A sleep or a time-out that the schedule did not let run its time.
  bool ends_early(const Event& event) const {
    return early_ends_.contains(index_in(execution_.trace, event));
  }
  // A stale load or an early store, or one of the stores round it.
  bool is_weak(const Event& event) const { return weak_roles_.contains(index_in(execution_.trace, event)); }
  // "thread 2's load of ready at queue.h:31 is stale: ..."
  std::string weak_text(const WeakEvents& weak) const;

 private:
  std::string marked_text(const Event& event) const;
  const SyncNames& sync_names() const;
  std::string earlier_name(const Event& access) const;
  std::string access_text(const Event& event) const;
  std::string synchronisation_text(const Event& event) const;

  const Execution& execution_;
  std::string program_;
  Places places_;
  std::set<uint64_t> early_ends_;
  std::map<uint64_t, WeakRole> weak_roles_;
  std::map<std::string, size_t> threads_by_name_;
  mutable std::unique_ptr<SyncNames> sync_names_;  // Made on demand, since it reads the whole trace.
};

// In place of the name of a lock that has none.
inline constexpr const char* kUnnamedLock = "a lock";

}  // namespace heddle
