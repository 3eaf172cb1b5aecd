// Makes many single calls from one state, and finds the pairs of them that could interfere.
#pragma once

#include <cstdint>
#include <vector>

#include "classes/prefix_tree.h"

namespace heddle {

struct ProbePair {
  uint32_t first;  // Indices into Survey::probes; they may be equal.
  uint32_t second;
  uint64_t key;  // The same for pairs that take the same two paths, whatever the state and the values.
  Interference interference;
};

// One call writes what another, or another like it, reads.
struct ProbeCommunication {
  uint32_t writer;  // Indices into Survey::probes.
  uint32_t reader;
  Footprint::Access write;
  Footprint::Access read;

  bool is_unguarded() const {
    return (write.guard == 0 && !write.is_atomic) || (read.guard == 0 && !read.is_atomic);
  }
};

struct Survey {
  std::vector<Probe> probes;
  std::vector<ProbePair> pairs;
  std::vector<std::pair<uint32_t, uint32_t>> independent;  // Operations, for each pair that was left out.
  std::vector<ProbeCommunication> communications;  // One for each two sites, and one more if it is unguarded.
  ThreadId first_free_thread = 1;                  // Those before it are the main thread and the class's own.
  uint64_t work = 0;
};

// For tasks.
Survey survey(const ClassUnderTest& subject, Worker& worker, const Scenario& state,
              const std::vector<Step>& calls, const ProbeOptions& options = {});

}  // namespace heddle
