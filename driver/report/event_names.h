// The events and threads of one execution, in the words of the user's source.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "explore/explorer.h"

namespace heddle {

// Where something happened, as the user's code sees it.
struct Place {
  Frame frame;               // The innermost that is the user's; empty if there is none.
  std::string library_call;  // The standard library function that this frame called, if it happened in there.
  std::string object;        // As the source spells it.
};

Place place_of(const std::vector<SiteId>& stack, const SiteTable& sites);

// "account.h:31"; empty if it is not known.
std::string position_of(const Frame& frame);

bool is_access(EventKind kind);
bool is_write(EventKind kind);
inline bool is_call(EventKind kind) { return kind == EventKind::CallBegin || kind == EventKind::CallEnd; }

// An access to some part of a library object, such as a map's node or a shared_ptr's count.
bool is_library_detail(const Event& event, const Place& place);

class EventNames {
 public:
  explicit EventNames(const Execution& execution);

  // The same object for the same site and callers.
  const Place& place(const Event& event) const;
  // "main", "thread 2", or the program's own name for it.
  std::string thread(ThreadId id) const;
  // "read   balance_ → 10"
  std::string text(const Event& event) const;
  // What the event touches; empty if nothing names it.
  std::string object(const Event& event) const;
  // "waits for mutex_, which thread 2 holds"
  std::string stuck_text(ThreadId id) const;

 private:
  std::string object_at(uint64_t address) const;
  std::string access_text(const Event& event) const;
  std::string synchronisation_text(const Event& event) const;

  const Execution& execution_;
  mutable std::map<std::pair<SiteId, ContextId>, Place> places_;
  mutable std::map<uint64_t, std::string> names_by_address_;
};

}  // namespace heddle
