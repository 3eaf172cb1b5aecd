// Keeps all workers of the job within --memory. Each request runs with a share of it. Shares start small
// enough for every worker to have one, and grow when an execution needs more, so that fewer workers run at
// once.
#pragma once

#include <cstdint>

#include "config/search_options.h"

namespace heddle {

// Before the first request. Without it there is no limit.
void limit_memory(const SearchOptions& options);

// The live heap of an execution that has all of the workers' memory to itself.
uint64_t most_heap_bytes(const SearchOptions& options);
// The longest trace that a worker may record and the driver analyse.
uint64_t most_traced_events();

// What each request gets now, in bytes. It is never set below what a job starts with.
uint64_t memory_share();
void set_memory_share(uint64_t bytes);

class MemoryShare {
 public:
  // Waits until other requests have left enough.
  MemoryShare();
  ~MemoryShare();
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;

  uint64_t bytes() const { return bytes_; }
  // Then a worker cannot keep as much once its request has ended.
  bool has_grown() const;
  // Makes later shares larger than this one. False if it has everything already.
  bool ask_for_more() const;

 private:
  uint64_t bytes_;
};

}  // namespace heddle
