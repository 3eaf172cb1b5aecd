#include "explore/memory_shares.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace heddle {
namespace {

// In the driver, with all that the analyses keep of it.
constexpr uint64_t kBytesOfTracedEvent = 128;

struct Shares {
  std::mutex mutex;
  std::condition_variable released;
  uint64_t for_driver = UINT64_MAX;
  uint64_t for_workers = UINT64_MAX;
  uint64_t first_share = UINT32_MAX * uint64_t{1024};
  uint64_t share = first_share;
  uint64_t taken = 0;
};

Shares& shares() {
  static Shares of_this_job;
  return of_this_job;
}

uint64_t bytes_for_driver(const SearchOptions& options) {
  return (uint64_t{options.memory_megabytes} << 20) / 4;
}
uint64_t bytes_for_workers(const SearchOptions& options) { return 3 * bytes_for_driver(options); }

}  // namespace

void limit_memory(const SearchOptions& options) {
  Shares& all = shares();
  const std::lock_guard lock(all.mutex);
  if (all.for_workers == bytes_for_workers(options)) return;
  all.for_driver = bytes_for_driver(options);
  all.for_workers = bytes_for_workers(options);
  // A job may have two programs, each with its workers and a spare one.
  all.share = all.first_share = std::max<uint64_t>(all.for_workers / (2 * (options.jobs + uint64_t{1})), 1);
}

// The rest is for the heap's map, the blocks that have been freed, and shadow memory.
uint64_t most_heap_bytes(const SearchOptions& options) { return bytes_for_workers(options) / 3 * 2; }

uint64_t most_traced_events() {
  const std::lock_guard lock(shares().mutex);
  return shares().for_driver / kBytesOfTracedEvent;
}

uint64_t memory_share() {
  const std::lock_guard lock(shares().mutex);
  return shares().share;
}

void set_memory_share(uint64_t bytes) {
  const std::lock_guard lock(shares().mutex);
  shares().share = std::max(bytes, shares().first_share);
}

MemoryShare::MemoryShare() {
  Shares& all = shares();
  std::unique_lock lock(all.mutex);
  all.released.wait(lock, [&] { return all.share <= all.for_workers - all.taken; });
  bytes_ = all.share;
  all.taken += bytes_;
}

MemoryShare::~MemoryShare() {
  const std::lock_guard lock(shares().mutex);
  shares().taken -= bytes_;
  shares().released.notify_all();
}

bool MemoryShare::has_grown() const {
  const std::lock_guard lock(shares().mutex);
  return shares().share > shares().first_share;
}

bool MemoryShare::ask_for_more() const {
  Shares& all = shares();
  const std::lock_guard lock(all.mutex);
  all.share = std::max(all.share, std::min(2 * bytes_, all.for_workers));
  return bytes_ < all.share;
}

}  // namespace heddle
