#include "classes/lift/handles.h"

#include <algorithm>

namespace heddle {
namespace {

// Empty if it has no value that could be read.
std::string content_of(const RecordedValue& value) {
  if (value.kind == ShapeKind::Optional) return value.parts.empty() ? "" : content_of(value.parts.front());
  const bool is_word = value.kind == ShapeKind::Signed || value.kind == ShapeKind::Unsigned ||
                       (value.kind == ShapeKind::Pointer && value.number != 0);
  return is_word ? std::to_string(value.number) : value.bytes;
}

}  // namespace

void HandleTracker::add(ResourceId resource, const RecordedValue& result, StepId maker, ThreadId thread) {
  const Key key = {resource, content_of(result)};
  if (key.second.empty()) return;
  handles_[maker] = {key, thread, {}};
  live_[key].push_back(newest_[key] = maker);
}

std::optional<StepId> HandleTracker::maker_of(ResourceId resource, const RecordedValue& value,
                                              ThreadId thread, bool may_be_ended) const {
  const Key key = {resource, content_of(value)};
  const auto live = live_.find(key);
  if (live == live_.end()) return std::nullopt;
  const std::vector<StepId>& makers = live->second;
  if (makers.empty()) return may_be_ended ? std::optional(newest_.at(key)) : std::nullopt;
  const auto own = std::find_if(makers.rbegin(), makers.rend(),
                                [&](StepId id) { return handles_.at(id).thread == thread; });
  return own == makers.rend() ? makers.back() : *own;
}

std::vector<StepId> HandleTracker::end(StepId maker, ThreadId thread) {
  const Handle& handle = handles_[maker];
  if (const auto live = live_.find(handle.key); live != live_.end()) std::erase(live->second, maker);
  std::vector<StepId> users;
  for (const auto& [other, user] : handle.last_users) {
    if (other != thread) users.push_back(user);
  }
  return users;
}

}  // namespace heddle
