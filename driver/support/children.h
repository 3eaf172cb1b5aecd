// Work in forked processes, so that a crash or a hang costs only that piece of work. The parent must have no
// other thread that holds a lock which the work needs.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

struct ChildResult {
  size_t task = 0;
  std::optional<std::string> bytes;  // What the work returned.
  std::string failure;               // Otherwise, why it did not.
};

class Children {
 public:
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children();  // Kills those that are left.

  // What the child prints is thrown away. Throws Error.
  void start(size_t task, const std::function<std::string()>& work);
  size_t running() const { return children_.size(); }
  // For the next one to end. Passes Ctrl-C on to all.
  ChildResult wait();
  // Asks all to wind up, as Ctrl-C does.
  void interrupt();

 private:
  struct Child {
    size_t task;
    pid_t pid;
    int result;  // A descriptor.
    bool was_interrupted = false;
  };

  static ChildResult collect(const Child& child);

  std::vector<Child> children_;
};

// For a child: it is ended if it has not returned by then. A later call replaces the limit.
void limit_child_time(double seconds);

}  // namespace heddle
