#include "analysis/units.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <unordered_map>

#include "explore/names.h"

namespace heddle {
namespace {

// The outermost call into the code under test.
struct UnitRoot {
  uint64_t call = 0;  // Tells call sites apart.
  uint32_t function = 0;
};

bool is_closure(const Frame& frame) {
  return frame.function.find("$_") != std::string::npos || frame.function.find("lambda") != std::string::npos;
}

class RootFinder {
 public:
  RootFinder(const Trace& trace, const SiteTable& sites, std::vector<std::string>& names)
      : trace_(trace), sites_(sites), names_(names) {}

  UnitRoot find(const Event& event) {
    const auto [entry, fresh] = roots_.try_emplace({event.context, event.site});
    if (fresh) entry->second = root_of(stack_of(event, trace_));
    return entry->second;
  }

 private:
  UnitRoot root_of(const std::vector<SiteId>& stack) {
    std::vector<const Frame*> frames;  // The user's, outermost first.
    bool called_by_harness = false;
    for (auto site = stack.rbegin(); site != stack.rend(); ++site) {
      const auto [entry, fresh] = frames_.try_emplace(*site);
      if (fresh) entry->second = sites_.frames(*site);
      for (auto frame = entry->second.rbegin(); frame != entry->second.rend(); ++frame) {
        called_by_harness |= frames.empty() && frame->origin == Origin::Harness;
        if (frame->origin == Origin::User) frames.push_back(&*frame);
      }
    }
    if (frames.empty()) return {};
    const auto root = called_by_harness ? frames.begin() : entry_into_subject(frames);
    UnitRoot result;
    for (auto caller = frames.begin(); caller != root && root != frames.end(); ++caller) {
      result.call = combine(result.call, (*caller)->line);
    }
    if (root != frames.end()) result.function = name_index(qualified_name((*root)->function));
    return result;
  }

  // A test's own helpers lie in its own file, so a method or a function of another file comes first.
  static std::vector<const Frame*>::iterator entry_into_subject(std::vector<const Frame*>& frames) {
    const auto find = [&](auto&& fits) {
      return std::find_if(frames.begin() + 1, frames.end(),
                          [&](const Frame* frame) { return !is_closure(*frame) && fits(*frame); });
    };
    auto root = find([&](const Frame& frame) {
      return frame.file != frames[0]->file || qualified_name(frame.function).find("::") != std::string::npos;
    });
    return root != frames.end() ? root : find([](const Frame&) { return true; });
  }

  uint32_t name_index(const std::string& name) {
    const auto [entry, fresh] = indices_.try_emplace(name, names_.size());
    if (fresh) names_.push_back(name);
    return entry->second;
  }

  const Trace& trace_;
  const SiteTable& sites_;
  std::vector<std::string>& names_;
  std::unordered_map<std::string, uint32_t> indices_;
  std::unordered_map<SiteId, Stack> frames_;
  llvm::DenseMap<std::pair<ContextId, SiteId>, UnitRoot> roots_;
};

struct OpenUnit {
  uint32_t unit = UINT32_MAX;
  UnitRoot root;
  llvm::SmallDenseSet<std::pair<ContextId, SiteId>, 8> landmarks;  // To meet one again is to start over.
  bool in_call = false;

  bool ends_at(const Event& event, UnitRoot next) const {
    if (unit == UINT32_MAX || event.kind == EventKind::CallBegin || event.kind == EventKind::Wake)
      return true;
    if (in_call && next.function == 0) return false;
    if (next.function != root.function || next.call != root.call) return true;
    return !in_call && landmarks.contains({event.context, event.site}) && !drops_lock(event.kind);
  }
};

}  // namespace

Units::Units(const Trace& trace, const SiteTable& sites) {
  const Events events = unbroken_events(trace);
  RootFinder roots(trace, sites, names_);
  std::vector<OpenUnit> threads;
  unit_of_.reserve(events.size());
  for (EventIndex index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (event.thread >= threads.size()) threads.resize(event.thread + 1);
    OpenUnit& open = threads[event.thread];
    const UnitRoot root = roots.find(event);
    if (event.kind == EventKind::CallBegin || event.kind == EventKind::CallEnd) {
      open.in_call = event.kind == EventKind::CallBegin;
    }
    if (open.ends_at(event, root)) {
      open.unit = static_cast<uint32_t>(units_.size());
      open.root = root;
      open.landmarks.clear();
      units_.push_back({index, index, root.function});
    }
    const bool accesses = is_memory_access(event.kind);
    if (takes_lock(event.kind) || (accesses && (open.landmarks.empty() || !is_plain_access(event.kind)))) {
      open.landmarks.insert({event.context, event.site});
    }
    units_[open.unit].last = index;
    unit_of_.push_back(open.unit);
  }
}

}  // namespace heddle
