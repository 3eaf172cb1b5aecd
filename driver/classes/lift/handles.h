// Follows the ids and handles that a stress test's calls returned to the calls that were given them. A handle
// is known by its value, so that it may be copied, moved and passed to another thread on the way.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heddle/abi/calls.h"
#include "heddle/abi/trace.h"
#include "scenario/scenario.h"

namespace heddle {

class HandleTracker {
 public:
  void add(ResourceId resource, const RecordedValue& result, StepId maker, ThreadId thread);

  // Of equal ones that are not ended the newest, and this thread's first. With `may_be_ended`, or else any.
  std::optional<StepId> maker_of(ResourceId resource, const RecordedValue& value, ThreadId thread,
                                 bool may_be_ended) const;

  // The steps of other threads that have used the handle. They must come before one that ends it.
  std::vector<StepId> end(StepId maker, ThreadId thread);
  void use(StepId maker, StepId user, ThreadId thread) { handles_[maker].last_users[thread] = user; }

 private:
  using Key = std::pair<ResourceId, std::string>;

  struct Handle {
    Key key;
    ThreadId thread = 0;
    std::map<ThreadId, StepId> last_users;
  };

  std::map<StepId, Handle> handles_;
  std::map<Key, std::vector<StepId>> live_;
  std::map<Key, StepId> newest_;
};

}  // namespace heddle
