#include "analysis/neighbours.h"

#include <algorithm>

namespace heddle {

const std::vector<Neighbours::Instruction>& Neighbours::instructions_at(LocationId location) {
  const auto [entry, fresh] = instructions_.try_emplace(location);
  std::vector<Instruction>& instructions = entry->second;
  if (!fresh) return instructions;
  std::unordered_map<uint64_t, size_t> indices;
  for (const EventIndex index : recording_.locations.events_at(location)) {
    const Event& event = recording_.events[index];
    if (!can_conflict(event.kind) || (!chosen_.empty() && !chosen_[index])) continue;
    const auto [known, is_new] = indices.try_emplace(instruction_of(event), instructions.size());
    if (is_new) instructions.emplace_back();
    Instruction& runs = instructions[known->second];
    if (runs.empty() || recording_.events[runs.back().last].thread != event.thread)
      runs.push_back({index, index});
    runs.back().last = index;
  }
  return instructions;
}

std::vector<EventIndex> Neighbours::of(EventIndex access) {
  const Event& event = recording_.events[access];
  const auto is_remote = [&](const Run& run) { return recording_.events[run.first].thread != event.thread; };
  std::vector<EventIndex> found;
  for (const Instruction& runs : instructions_at(recording_.locations.of(access))) {
    if (!modifies(event.kind) && !modifies(recording_.events[runs[0].first].kind)) continue;
    const auto split = std::ranges::upper_bound(runs, access, {}, &Run::first);
    // Neighbouring runs are of different threads, so each search takes two steps at most.
    const auto before = std::find_if(std::make_reverse_iterator(split), runs.rend(), is_remote);
    const auto after = std::find_if(split, runs.end(), is_remote);
    if (before != runs.rend()) found.push_back(before->last);
    if (after != runs.end()) found.push_back(after->first);
  }
  return found;
}

}  // namespace heddle
