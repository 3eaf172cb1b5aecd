// One name for each lock, condition variable or semaphore of an execution, and no name for two of them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/place.h"

namespace heddle {

class SyncNames {
 public:
  // `program` made the execution. It may be empty: globals are then numbered like other objects.
  SyncNames(const Execution& execution, const Places& places, const std::string& program);

  // Each is empty if nothing names the object.
  const std::string& of_event(uint64_t index) const { return objects_[object_of_event_[index]].name; }
  const std::string& awaited_by(ThreadId id) const { return objects_[awaited_.at(id)].name; }
  // At the end of the execution.
  std::vector<std::string> held_by(ThreadId id) const;

 private:
  class Builder;

  struct Object {
    uint64_t address = 0;
    bool is_lock = false;
    std::string name = {};
  };

  std::vector<Object> objects_;  // The first stands for none.
  std::vector<uint32_t> object_of_event_;
  std::vector<uint32_t> awaited_;
  std::map<ThreadId, std::set<uint32_t>> held_;
};

}  // namespace heddle
