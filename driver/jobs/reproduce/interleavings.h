// The interleaving explorer: looks for a schedule of one test that fails as pasted.
//
// The paper hands the test to Cortex, which executes it symbolically. Here a recorded trace goes to Z3, with
// the goal that the other thread change what the crashing call relies on as it nears the point of failure.
// Each model is executed. If none fails as pasted, an ordinary search follows.
#pragma once

#include <vector>

#include "jobs/reproduce/likeness.h"

namespace heddle {

struct Sighting {
  Symptom symptom;
  Likeness likeness;
  bool by_solver = false;
};

struct Exploration {
  std::vector<Sighting> sightings;  // Every fault met, alike or not.
  std::vector<SiteIdentity> points;
  bool shares_files = false;  // See may_share_files.
  uint64_t work = 0;
  uint64_t queries = 0;
  bool finished = false;  // There is no use in trying this test again.
};

// Later attempts skip the solver and search longer. For tasks too.
Exploration explore_interleavings(const Reproduction& reproduction, Worker& worker, const Scenario& scenario,
                                  Plan plan, uint32_t attempt);

}  // namespace heddle
