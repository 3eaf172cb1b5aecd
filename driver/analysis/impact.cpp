#include "analysis/impact.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

bool is_message(EventKind kind) {
  switch (kind) {
    case EventKind::Fence:
    case EventKind::Wake:
    case EventKind::Notify:
    case EventKind::Acquire:
    case EventKind::Release:
    case EventKind::Create:
    case EventKind::Join: return true;
    default: return false;
  }
}

// Hashes of a trace's instructions and their contexts that mean the same in both versions.
class ContextScanner {
 public:
  using Visitor = llvm::function_ref<void(EventIndex, uint64_t instruction, uint64_t context)>;

  ContextScanner(const Trace& trace, const SiteMatching& matching, Version version)
      : events_(unbroken_events(trace)),
        matching_(matching),
        version_(version),
        locks_(events_),
        locations_(events_),
        site_keys_(matching.sites(version).size() + 1),
        sections_(locks_.sections().size()) {
    call_chains_.push_back(0);
    for (const ContextNode& node : trace.contexts) {
      const uint64_t caller = node.caller < call_chains_.size() ? call_chains_[node.caller] : 0;
      call_chains_.push_back(combine(caller, site_key(node.site)));
    }
  }

  const Locations& locations() const { return locations_; }

  void scan(Visitor visit) {
    std::vector<uint64_t> latest_message;
    for (EventIndex index = 0; index < events_.size(); ++index) {
      const Event& event = events_[index];
      if (event.thread >= latest_message.size()) latest_message.resize(event.thread + 1);
      if (can_conflict(event.kind) || takes_lock(event.kind) || event.kind == EventKind::Free) {
        const uint64_t context =
            combine(combine(lockset_key(index), latest_message[event.thread]), event.order);
        visit(index, instruction_key(event), context);
      }
      if (is_message(event.kind)) latest_message[event.thread] = combine(instruction_key(event), event.order);
      if (event.kind == EventKind::CallBegin) latest_message[event.thread] = 0;
    }
  }

 private:
  uint64_t site_key(SiteId site) {
    if (site >= site_keys_.size()) return 0;
    if (site_keys_[site] == 0) site_keys_[site] = matching_.key(version_, site);
    return site_keys_[site];
  }

  uint64_t instruction_key(const Event& event) {
    return combine(combine(call_chains_[event.context], site_key(event.site)),
                   static_cast<uint64_t>(event.kind));
  }

  // The paper's two heap abstractions: a lock is part of the accessed object, or else known by its
  // allocation.
  uint64_t lockset_key(EventIndex access) {
    const LocationId accessed = locations_.of(access);
    uint64_t key = 0;
    for (const uint32_t section : locks_.held(access)) {
      const EventIndex begin = locks_.sections()[section].begin;
      const uint32_t block = locations_[locations_.of(begin)].block;
      const bool foreign = block != kNowhere && (accessed == kNowhere || locations_[accessed].block != block);
      const uint64_t object = foreign ? instruction_key(events_[locations_.blocks()[block].allocated]) : 0;
      key = combine(combine(key, section_key(section)), object);
    }
    return key;
  }

  uint64_t section_key(uint32_t section) {
    if (sections_[section] == 0) {
      const Event& lock = events_[locks_.sections()[section].begin];
      sections_[section] =
          combine(instruction_key(lock), stable_hash(matching_.sites(version_).site(lock.site).object));
    }
    return sections_[section];
  }

  Events events_;
  const SiteMatching& matching_;
  Version version_;
  Locksets locks_;
  Locations locations_;
  std::vector<uint64_t> site_keys_;    // 0 until it is needed.
  std::vector<uint64_t> sections_;     // Likewise.
  std::vector<uint64_t> call_chains_;  // By ContextId.
};

}  // namespace

void ImpactAnalysis::learn(const Trace& trace) {
  ContextScanner(trace, matching_, known_).scan([this](EventIndex, uint64_t instruction, uint64_t context) {
    if (contexts_.insert(combine(instruction, context)).second) instructions_.insert(instruction);
  });
}

ImpactSet ImpactAnalysis::impact_of(const Trace& trace, bool shared_only) const {
  ImpactSet impact;
  impact.events.resize(trace.events.size());
  std::unordered_set<SiteId> sites;
  ContextScanner scanner(trace, matching_, known_ == Version::Old ? Version::New : Version::Old);
  scanner.scan([&](EventIndex index, uint64_t instruction, uint64_t context) {
    const Event& event = trace.events[index];
    const bool access = can_conflict(event.kind);
    if (access && shared_only && !scanner.locations().is_contended(index)) return;
    impact.accesses += access ? 1 : 0;
    if (contexts_.contains(combine(instruction, context))) return;
    impact.events[index] = true;
    sites.insert(event.site);
    if (access) ++(instructions_.contains(instruction) ? impact.altered_accesses : impact.new_accesses);
  });
  impact.sites.assign(sites.begin(), sites.end());
  std::ranges::sort(impact.sites);
  return impact;
}

}  // namespace heddle
