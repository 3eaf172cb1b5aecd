#include "report/place.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "explore/names.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// "items_._M_impl._M_finish" gives "items_". The library's own names mean nothing to its users.
std::string_view without_reserved_names(std::string_view object) {
  for (size_t at = object.find('_'); at != std::string_view::npos; at = object.find('_', at + 1)) {
    const bool starts_name = at == 0 || !is_name_character(object[at - 1]);
    if (!starts_name || !is_reserved_name(object.substr(at))) continue;
    const std::string_view before = object.substr(0, at);
    return before.substr(0, before.find_last_not_of(".->*:([") + 1);
  }
  return object;
}

}  // namespace

Place place_of(const std::vector<SiteId>& stack, const SiteTable& sites) {
  Place place;
  for (const SiteId id : stack) {
    const Stack frames = sites.frames(id);
    const bool reaches_user = std::ranges::count(frames, Origin::User, &Frame::origin) > 0;
    if (reaches_user) place.object = without_reserved_names(sites.site(id).object);
    for (const Frame& frame : frames) {
      if (frame.origin == Origin::System) place.library_call = short_name(qualified_name(frame.function));
      if (frame.origin != Origin::User) continue;
      place.frame = frame;
      return place;
    }
  }
  return place;
}

const Place& Places::of(const Event& event) const {
  const auto [entry, is_new] = places_.try_emplace({event.site, event.context});
  if (is_new) entry->second = place_of(stack_of(event, execution_.trace), *execution_.sites);
  return entry->second;
}

std::string position_of(const Frame& frame) {
  return frame.line == 0 ? "" : concat(file_name(frame.file), ':', frame.line);
}

bool is_reserved_name(std::string_view name) {
  return name.size() > 1 && name[0] == '_' && (name[1] == '_' || llvm::isUpper(name[1]));
}

}  // namespace heddle
