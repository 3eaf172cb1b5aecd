#include "jobs/reproduce/sequential_run.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/events.h"

namespace heddle {
namespace {

constexpr uint64_t kWord = 8;
constexpr uint64_t kWordsOfAFreedBlock = 64;

void sort_words(std::vector<uint64_t>& words) {
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
}

class RunReader {
 public:
  RunReader(const Reproduction& reproduction, const Trace& trace, SequentialRun& run)
      : reproduction_(reproduction), trace_(trace), run_(run) {}

  void read(uint32_t call) {
    // A failure outside every public method is in a destructor, or on a thread of the class's own.
    const bool anywhere = reproduction_.target.stacks[0].operations.empty();
    bool inside = false;
    for (const Event& event : trace_.events) {
      if (event.kind == EventKind::CallBegin && event.value == call) inside = true;
      if (event.kind == EventKind::CallEnd && event.value == call && !anywhere) break;
      if (inside) {
        follow_stack(event);
        note_effect(event);
      }
      if (is_memory_access(event.kind)) memory_[event.address] = event.value;
    }
    for (std::vector<uint64_t>* words : {&run_.at_point, &run_.changed, &run_.removed}) sort_words(*words);
  }

 private:
  void follow_stack(const Event& event) {
    const auto [entry, fresh] = depths_.try_emplace({event.context, event.site});
    if (fresh) entry->second = depth_of(reproduction_.code.path_of(stack_of(event, trace_)));
    if (entry->second > run_.depth) run_.at_point.clear();
    run_.depth = std::max(run_.depth, entry->second);
    if (entry->second == run_.depth && (can_conflict(event.kind) || takes_lock(event.kind)))
      run_.at_point.push_back(event.address / kWord);
  }

  size_t depth_of(const CodePath& path) {
    const FailureTarget& target = reproduction_.target;
    const auto depth_in = [&](const TargetStack& stack) {
      const Agreement agreement = stack.compare(path, reproduction_.code);
      return target.drifted && agreement.complete ? stack.path.size() : agreement.depth;
    };
    if (target.other_access)
      run_.makes_other_access |= depth_in(*target.other_access) == target.other_access->path.size();
    // The line of a throw or an abort does not run until it fails, so to call its function is enough.
    const bool guarded = target.sign == FailureSign::Exception || target.sign == FailureSign::Assertion ||
                         target.sign == FailureSign::Abort;
    size_t deepest = 0;
    for (const TargetStack& stack : target.stacks) {
      const size_t depth = depth_in(stack);
      run_.reaches_point |= depth + (guarded ? 1 : 0) >= stack.path.size();
      deepest = std::max(deepest, depth);
    }
    return deepest;
  }

  void note_effect(const Event& event) {
    if (event.kind == EventKind::Compare) {
      const uint64_t difference = event.address - event.value;
      run_.distances.try_emplace(event.site, std::min(difference, -difference));
      return;
    }
    run_.coverage = combine(run_.coverage, event.site);
    if (takes_lock(event.kind)) {
      for (const uint64_t outer : held_) run_.nested_locks.emplace_back(outer, event.address);
      held_.push_back(event.address);
      run_.coverage = combine(run_.coverage, event.address);
    }
    if (drops_lock(event.kind)) std::erase(held_, event.address);
    if (event.kind == EventKind::Notify) run_.changed.push_back(event.address / kWord);
    if (event.kind == EventKind::Free) {
      for (uint64_t word = 0; word < std::min((event.value + kWord - 1) / kWord, kWordsOfAFreedBlock);
           ++word) {
        run_.removed.push_back(event.address / kWord + word);
      }
    }
    if (is_memory_access(event.kind) && modifies(event.kind)) note_write(event);
  }

  void note_write(const Event& event) {
    const auto known = memory_.find(event.address);
    const bool comparable = known != memory_.end() && event.size <= kWord;
    if (comparable && known->second == event.value) return;
    run_.changed.push_back(event.address / kWord);
    if (!comparable) return;
    if (event.value == 0 && event.size == kWord) run_.removed.push_back(event.address / kWord);
    run_.coverage = combine(run_.coverage, event.value == 0 ? 1 : 0);
    for (const uint64_t address : {event.address - event.size, event.address, event.address + event.size}) {
      const auto near = memory_.find(address);
      run_.coverage = combine(run_.coverage, near != memory_.end() && event.value > near->second ? 1 : 0);
    }
  }

  const Reproduction& reproduction_;
  const Trace& trace_;
  SequentialRun& run_;
  std::map<std::pair<ContextId, SiteId>, size_t> depths_;
  std::unordered_map<uint64_t, uint64_t> memory_;
  std::vector<uint64_t> held_;
};

}  // namespace

bool nears_a_branch(const BranchDistances& before, const BranchDistances& after, size_t calls) {
  return std::ranges::any_of(after, [&](const auto& entry) {
    const auto [site, distance] = entry;
    const auto earlier = before.find(site);
    return earlier != before.end() && distance > 0 && distance < earlier->second &&
           (distance - 1) / (earlier->second - distance) < calls;
  });
}

SequentialRun run_alone(const Reproduction& reproduction, Worker& worker, const Scenario& state,
                        const Step& call) {
  SequentialRun run;
  Response response;
  run.probe = probe(reproduction.subject, worker, state, call, {.whole = &response});
  run.coverage = combine(call.operation, call.receiver);
  if (response.outcomes.empty()) return run;
  const auto index = static_cast<uint32_t>(state.prefix.size());
  RunReader(reproduction, response.trace, run).read(index);
  run.failure = sequential_likeness(reproduction, response.outcomes[0], response.trace, index);
  return run;
}

}  // namespace heddle
