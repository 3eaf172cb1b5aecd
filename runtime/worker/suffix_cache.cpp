#include "worker/suffix_cache.h"

#include "worker/snapshot.h"
#include "world/execution.h"

namespace heddle::rt {
namespace {

// Fewer cost less than looking at the state.
constexpr uint64_t kLeastSuffixEvents = 48;
constexpr size_t kMostSuffixes = 4096;

// Then the order in which blocks were freed matters too.
bool reuses_blocks() { return world.common.heap.free_lists != nullptr; }

}  // namespace

SuffixCache::Counts SuffixCache::counts_now(uint32_t ticks) {
  return {
      ticks, run.steps, run.events(),
      mix(mix(run.picks, run.threads_created), mix(run.pauses + run.unseen_events, process.skipped_time))};
}

bool SuffixCache::look_up(std::span<CallState> calls, uint32_t ticks) {
  state_.reset();
  if (!is_worthwhile_ || !settings.saves_setup || settings.recorder != nullptr || !has_inner_snapshot() ||
      !run.is_alone_in_suffix || reuses_blocks() || process.simulated_kernel != nullptr)
    return false;
  state_ = hash_of_changes();
  start_ = counts_now(ticks);
  const uint32_t index = states_.find(*state_);
  if (index == IndexMap::kAbsent) return false;

  const Entry& entry = entries_[index];
  if (run.events() + entry.events > settings.event_limit) return false;
  for (size_t at = 0; at < calls.size(); ++at) {
    const CallResult& call = entry.calls[at];
    calls[at] = {call.status, false, call.thread, call.begin + ticks, call.end + ticks, call.text};
  }
  run.steps += entry.steps;
  run.plain_accesses += entry.events - entry.steps;
  run.skipped_events += entry.events;
  return true;
}

void SuffixCache::add(std::span<const CallState> calls) {
  if (!state_ || reuses_blocks() || world.common.heap.refused || entries_.size() == kMostSuffixes) return;
  const Counts end = counts_now(0);
  is_worthwhile_ = !entries_.empty() || end.events - start_.events >= kLeastSuffixEvents;
  if (end.influences != start_.influences || !states_.insert(*state_).is_new) return;
  Entry& entry = entries_.emplace_back(Entry{{}, end.steps - start_.steps, end.events - start_.events});
  for (const CallState& call : calls) {
    entry.calls.push_back({call.status, false, call.begin - start_.ticks, call.end - start_.ticks,
                           call.thread, std::string(call.text)});
  }
}

}  // namespace heddle::rt
