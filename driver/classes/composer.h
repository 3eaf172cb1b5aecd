// Puts calls together into tests.
#pragma once

#include <cstdint>
#include <vector>

#include "classes/habits.h"
#include "scenario/values.h"

namespace heddle {

struct Shape {
  uint32_t threads = 2;
  uint32_t calls = 1;  // The most in one thread.
};

class Composer {
 public:
  // Keeps a reference to each.
  Composer(const ClassUnderTest& subject, const ValuePool& values, const Habits& habits, Random& random)
      : subject_(subject), values_(values), habits_(habits), random_(random) {}

  // The calls to probe a state with.
  std::vector<Call> probes_for(const Scenario& state, bool first_visit);

  // Adds threads and calls until the scenario has about this shape. Most come from a few methods, those that
  // it has among them (swarm testing: Groce et al., ISSTA 2012), and many share an argument.
  void fill(Scenario& scenario, Shape shape);
  // A small change to the threads of a test.
  void mutate(Scenario& scenario, Shape most);
  // Replaces the suffix: looks at the state without changing it, and then takes it apart.
  void observe(Scenario& scenario);

  // A prefix and threads of methods and values that are all equally likely, as the baseline of the paper
  // makes.
  void fill_blindly(Scenario& scenario, Shape shape);

 private:
  uint32_t weighted_method();
  Call related_call(uint32_t operation, const Scenario& scenario);
  void make_distinct(Call& call, const Scenario& scenario) const;
  bool add_call(Scenario& scenario, size_t thread, const std::vector<uint32_t>& theme);
  std::vector<uint32_t> theme_of(const Scenario& scenario);

  const ClassUnderTest& subject_;
  const ValuePool& values_;
  const Habits& habits_;
  Random& random_;
};

}  // namespace heddle
