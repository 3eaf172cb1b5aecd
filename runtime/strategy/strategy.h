// A strategy makes the choices of an execution. The scheduler records them, so any execution can be replayed.
#pragma once

#include <memory>

#include "execution/execution.h"

namespace heddle::rt {

struct Candidates {
  const ThreadSet& enabled;
  // Those that neither spin nor have just yielded; never empty. A strategy that does not keep to them, sooner
  // or later, makes a fair program look like a livelock.
  const ThreadSet& preferred;
  const Thread& current;  // Every thread's `pending` is what it would do next.
  ThreadId by_default;
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  // Before each execution. Returns false if there is nothing left to explore.
  virtual bool begin() = 0;
  // Asked at every scheduling point once there has been a second thread, even if only one can run.
  virtual ThreadId pick_thread(const Candidates& candidates) = 0;
  // One of `options` values, of which 0 is the ordinary one.
  virtual uint32_t pick_value(ChoiceKind kind, uint32_t options) = 0;
  virtual void end() {}
  // After the last execution of a request.
  virtual void report(Response& /*response*/) {}
};

// The plan outlives its strategy.
std::unique_ptr<Strategy> make_strategy(const Plan& plan);

std::unique_ptr<Strategy> make_portfolio(const Plan& plan);
std::unique_ptr<Strategy> make_bounded(const Plan& plan);
std::unique_ptr<Strategy> make_dpor(const Plan& plan);
std::unique_ptr<Strategy> make_replay(const Plan& plan);
std::unique_ptr<Strategy> make_guided(const Plan& plan);
std::unique_ptr<Strategy> make_retrace(const Plan& plan);

}  // namespace heddle::rt
