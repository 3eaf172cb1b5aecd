// An expression may stand for several objects, and an address for one after another. So the trace is first
// divided into objects, and then each is named from all the expressions that reached it.
#include "report/sync_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

#include "explore/names.h"
#include "report/events.h"
#include "report/global_names.h"
#include "support/text.h"

namespace heddle {
namespace {

// Their events are all spelled as the first argument.
bool takes_several_locks(const Place& place) {
  return llvm::is_contained({"std::lock", "std::try_lock", "std::scoped_lock::scoped_lock"},
                            place.library_call);
}

// "forks[i].mutex" gives "forks[...].mutex": `i` has another value wherever else the name is shown.
std::string without_variable_subscripts(llvm::StringRef spelling) {
  const auto [before, rest] = spelling.split('[');
  const auto [subscript, after] = rest.split(']');
  if (rest.empty() || subscript.contains('[')) return spelling.str();
  return concat(before.str(), '[', llvm::all_of(subscript, llvm::isDigit) ? subscript.str() : "...", ']',
                without_variable_subscripts(after));
}

// "from.mutex" gives "mutex".
std::string last_member(llvm::StringRef spelling) {
  const size_t end = spelling.ends_with("]") ? spelling.rfind('[') : spelling.size();
  return spelling.substr(spelling.take_front(end).find_last_of(".>") + 1).str();
}

}  // namespace

class SyncNames::Builder {
 public:
  Builder(SyncNames& names, const Execution& execution, const Places& places)
      : names_(names), execution_(execution), places_(places) {}

  void find_objects() {
    const Trace& trace = execution_.trace;
    add_object(0, false);
    names_.object_of_event_.resize(trace.events.size());
    for (const Event& event : trace.events) {
      if (trace.dropped > 0 && index_in(trace, event) == trace.gap_at) names_.held_.clear();
      follow(event);
    }
    names_.awaited_.resize(trace.threads.size());
    for (const auto& [id, thread] : llvm::enumerate(trace.threads)) {
      if (thread.state != ThreadState::Blocked || !is_synchronisation(thread.waits_in)) continue;
      const uint32_t object = use(static_cast<ThreadId>(id), thread.waits_in, thread.waits_for,
                                  place_of(thread.stack, *execution_.sites));
      names_.awaited_[id] = object;
      if (thread.holder != kNoThread && is_lock(thread.waits_in)) names_.held_[thread.holder].insert(object);
    }
  }

  void name_objects(const std::string& program) {
    for (const auto& [key, objects] : objects_by_spelling_) {
      const uint64_t first = names_.objects_[*objects.begin()].address;
      if (llvm::all_of(objects, [&](uint32_t id) { return names_.objects_[id].address == first; })) continue;
      for (const uint32_t id : objects) uses_[id].is_ambiguous = true;
    }
    std::optional<GlobalNames> globals;
    std::map<std::pair<bool, std::string>, std::map<uint64_t, std::vector<uint32_t>>> to_number;
    for (uint32_t id = 1; id < uses_.size(); ++id) {
      Object& object = names_.objects_[id];
      const Uses& uses = uses_[id];
      object.name = spelled_name(uses);
      const bool is_exact =
          !uses.is_ambiguous && !uses.spellings.empty() && !llvm::StringRef(object.name).contains("[...]");
      if (is_exact) continue;
      if (!globals) globals.emplace(program);
      if (std::string global = globals->name_at(object.address); !global.empty()) {
        object.name = std::move(global);
      } else if (uses.is_ambiguous) {
        to_number[{object.is_lock, object.name}][object.address].push_back(id);
      }
    }
    // In the order of their addresses, which does not depend on the schedule.
    for (const auto& [name, by_address] : to_number) {
      if (by_address.size() == 1) continue;
      for (const auto& [rank, entry] : llvm::enumerate(by_address)) {
        for (const uint32_t id : entry.second) names_.objects_[id].name += concat(" #", rank + 1);
      }
    }
  }

 private:
  struct Uses {
    std::vector<std::string> spellings;  // Each once, in order.
    std::string shared_call;             // A call that took it among other locks.
    uint64_t joins = 0;                  // Builder::joins_ when it was last spelled.
    bool is_ambiguous = false;           // One of its spellings also stands for another object.
  };

  static std::string spelled_name(const Uses& uses) {
    if (uses.spellings.empty()) return uses.shared_call;
    // `from.mutex` in one thread may be `to.mutex` in the other.
    return uses.is_ambiguous && uses.spellings.size() > 1 ? last_member(uses.spellings.front())
                                                          : uses.spellings.front();
  }

  uint32_t add_object(uint64_t address, bool is_lock) {
    names_.objects_.push_back({address, is_lock});
    uses_.emplace_back();
    return static_cast<uint32_t>(uses_.size() - 1);
  }

  void follow(const Event& event) {
    if (event.kind == EventKind::Create && unjoined_++ == 0) ++phase_;
    if (event.kind == EventKind::Join && --unjoined_ == 0) ++joins_;
    // Only a constructor makes a plain write to such an object.
    if (event.kind == EventKind::Write) forget(event.address, event.size);
    if (event.kind == EventKind::Free || event.kind == EventKind::Allocate)
      forget(event.address, event.value);
    if (!is_synchronisation(event.kind)) return;
    const Place& place = places_.of(event);
    const uint32_t object = use(event.thread, event.kind, event.address, place);
    names_.object_of_event_[index_in(execution_.trace, event)] = object;
    if (is_lock(event.kind)) names_.held_[event.thread].insert(object);
    if (is_unlock(event.kind)) {
      names_.held_[event.thread].erase(object);
      released_at_[{event.thread, event.address}] = &place;
    }
  }

  void forget(uint64_t start, uint64_t size) {
    live_.erase(live_.lower_bound(start), live_.lower_bound(llvm::SaturatingAdd(start, size)));
  }

  // An unlock may be spelled as its guard. A wait gives up a lock and takes it again, and spells neither.
  bool is_spelled(ThreadId thread, EventKind kind, uint64_t address, const Place& place) const {
    if (place.object.empty() || is_unlock(kind)) return false;
    const auto released = released_at_.find({thread, address});
    return !is_lock(kind) || released == released_at_.end() || released->second->frame != place.frame ||
           released->second->library_call != place.library_call;
  }

  uint32_t use(ThreadId thread, EventKind kind, uint64_t address, const Place& place) {
    const bool locks = kind <= EventKind::TryLockFailed;
    uint32_t& id = live_[address];
    if (id == 0) id = add_object(address, locks);
    if (!is_spelled(thread, kind, address, place)) return id;
    std::string spelling = without_variable_subscripts(place.object);
    if (takes_several_locks(place)) {
      spelling = concat(unqualified_name(place.library_call), '(', spelling, ", …)");
      if (uses_[id].shared_call.empty()) uses_[id].shared_call = spelling;
      if (!uses_[id].spellings.empty()) return id;
    } else if (!llvm::is_contained(uses_[id].spellings, spelling)) {
      // The next test of a suite has other variables at the same places of the stack.
      if (uses_[id].joins != joins_ && !uses_[id].spellings.empty() && !is_held(id))
        id = add_object(address, locks);
      uses_[id].spellings.push_back(spelling);
    }
    uses_[id].joins = joins_;
    objects_by_spelling_[{phase_, locks, std::move(spelling)}].insert(id);
    return id;
  }

  bool is_held(uint32_t id) const {
    return llvm::any_of(names_.held_, [id](const auto& entry) { return entry.second.contains(id); });
  }

  SyncNames& names_;
  const Execution& execution_;
  const Places& places_;
  std::vector<Uses> uses_;             // Like SyncNames::objects_.
  std::map<uint64_t, uint32_t> live_;  // By address.
  std::map<std::pair<ThreadId, uint64_t>, const Place*> released_at_;
  std::map<std::tuple<uint64_t, bool, std::string>, std::set<uint32_t>> objects_by_spelling_;
  int64_t unjoined_ = 0;
  uint64_t phase_ = 0;  // How often the main thread, having been alone, has started a thread.
  uint64_t joins_ = 0;  // How often it has been left alone again.
};

SyncNames::SyncNames(const Execution& execution, const Places& places, const std::string& program) {
  Builder builder(*this, execution, places);
  builder.find_objects();
  builder.name_objects(program);
}

std::vector<std::string> SyncNames::held_by(ThreadId id) const {
  std::vector<std::string> names;
  const auto held = held_.find(id);
  if (held == held_.end()) return names;
  for (const uint32_t object : held->second) names.push_back(objects_[object].name);
  return names;
}

}  // namespace heddle
