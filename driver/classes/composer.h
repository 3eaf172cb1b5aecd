// Puts calls together into tests.
#pragma once

#include <cstdint>
#include <vector>

#include "classes/method_stats.h"
#include "scenario/values.h"

namespace heddle {

struct Shape {
  uint32_t threads = 2;
  uint32_t calls = 1;  // The most in one thread.
};

class Composer {
 public:
  // Keeps a reference to each.
  Composer(const ClassUnderTest& subject, const ValuePool& values, const MethodStatsTable& method_stats,
           Random& random)
      : subject_(subject), values_(values), method_stats_(method_stats), random_(random) {}

  // The calls to probe a state with: for each method and receiver so many plain ones, and two at random.
  std::vector<Step> probes_for(const Scenario& state, size_t plain);
  // Some of those calls again, with a callback that calls the object, or throws.
  std::vector<Step> with_callbacks(const Scenario& state, const std::vector<Step>& calls);

  // Adds threads and calls until the scenario has about this shape. Most come from a few methods, those that
  // it has among them (swarm testing: Groce et al., ISSTA 2012), and many share an argument.
  void fill(Scenario& scenario, Shape shape);
  // Of two threads with a call each, the second changes the object, changes it back and then uses it: all of
  // which may happen in a window of the first one's call (ABA).
  void fill_window(Scenario& scenario);
  // A small change to the threads of a test.
  void mutate(Scenario& scenario, Shape most);
  // Replaces the suffix: looks at the state without changing it, and then takes it apart.
  void observe(Scenario& scenario);

  // Lets a thread destroy the only object: after a call that allows it, or else once the calls of the other
  // threads have returned, while those threads end. False if it cannot.
  bool destroy_in_thread(Scenario& scenario);
  // Threads that each make an object of their own, may call it, and destroy it.
  void construct_in_threads(Scenario& scenario, const std::vector<Step>& constructors, uint32_t threads);

  // `call` blocks in `state`, whose only object calls itself back. This has two such objects that call each
  // other instead, and makes the call on both. Nothing if the state has another shape.
  std::optional<Scenario> crossed(const Scenario& state, const Step& call) const;
  // A prefix and threads of methods and values that are all equally likely, as the baseline of the paper
  // makes.
  void fill_blindly(Scenario& scenario, Shape shape);

 private:
  uint32_t weighted_method();
  std::optional<Step> related_call(uint32_t operation, const Scenario& scenario, const Supply& supply,
                                   StepId receiver = kNoStep);
  void add_fixed_observations(const Supply& supply, std::vector<Step>& looks) const;
  void make_distinct(Step& call, const Scenario& scenario) const;
  bool add_call(Scenario& scenario, size_t thread, const std::vector<uint32_t>& favoured);
  std::vector<uint32_t> favoured_methods(const Scenario& scenario);

  const ClassUnderTest& subject_;
  const ValuePool& values_;
  const MethodStatsTable& method_stats_;
  Random& random_;
};

}  // namespace heddle
