#include "report/event_names.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "explore/names.h"
#include "heddle/abi/hooks.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// "items_._M_impl._M_finish" gives "items_". The library's own names mean nothing to its users.
std::string_view without_reserved_names(std::string_view object) {
  for (size_t at = object.find('_'); at != std::string_view::npos && at + 1 < object.size();
       at = object.find('_', at + 1)) {
    const bool starts_name =
        at == 0 || (std::isalnum(static_cast<unsigned char>(object[at - 1])) == 0 && object[at - 1] != '_');
    if (!starts_name ||
        (object[at + 1] != '_' && std::isupper(static_cast<unsigned char>(object[at + 1])) == 0))
      continue;
    const std::string_view before = object.substr(0, at);
    return before.substr(0, before.find_last_not_of(".->*:([") + 1);
  }
  return object;
}

std::string short_address(uint64_t address) { return "0x…" + hex(address & 0xffff, 4); }

// The trace has no types, so a value is shown as what it most likely is.
std::string format_value(uint64_t value, uint32_t size) {
  if (size < 4) return std::to_string(value);
  if (size == 4) return std::to_string(static_cast<int32_t>(value));
  const auto number = static_cast<int64_t>(value);
  if (number > INT32_MIN && number < int64_t{1} << 40) return std::to_string(number);
  if (value >> 47 == 0) return short_address(value);
  char digits[32];
  const auto real = std::bit_cast<double>(value);
  const std::string shortest(digits, std::to_chars(digits, std::end(digits), real).ptr);
  return shortest.size() <= 8 && std::isfinite(real) ? shortest : "0x" + hex(value);
}

std::string format_duration(uint64_t nanoseconds) {
  for (const char* unit : {" ns", " µs", " ms"}) {
    if (nanoseconds < 10'000 && nanoseconds % 1000 != 0) return concat(nanoseconds, unit);
    nanoseconds /= 1000;
  }
  return concat(nanoseconds, " s");
}

std::string order_suffix(uint8_t order) {
  static const char* const names[] = {" (relaxed)", " (consume)", " (acquire)", " (release)", " (acq_rel)"};
  return order < static_cast<uint8_t>(MemoryOrder::Sequential) ? names[order] : "";
}

std::string verb(std::string word, const std::string& rest) {
  word.resize(std::max<size_t>(word.size() + 1, 7), ' ');
  return std::string(trim(word + rest));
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

std::string position_of(const Frame& frame) {
  return frame.line == 0 ? "" : concat(file_name(frame.file), ':', frame.line);
}

bool is_access(EventKind kind) { return kind <= EventKind::AtomicUpdate; }

bool is_write(EventKind kind) {
  return kind == EventKind::Write || kind == EventKind::AtomicStore || kind == EventKind::AtomicUpdate;
}

bool is_library_detail(const Event& event, const Place& place) {
  if (!is_access(event.kind) || place.library_call.empty()) return false;
  return event.kind <= EventKind::Write || place.library_call.find("atomic") == std::string::npos;
}

EventNames::EventNames(const Execution& execution) : execution_(execution) {
  for (const Symbol& global : execution.trace.globals) names_by_address_[global.address] = global.name;
}

const Place& EventNames::place(const Event& event) const {
  const auto [entry, is_new] = places_.try_emplace({event.site, event.context});
  if (is_new) entry->second = place_of(stack_of(event, execution_.trace), *execution_.sites);
  return entry->second;
}

std::string EventNames::thread(ThreadId id) const {
  const std::vector<ThreadReport>& threads = execution_.trace.threads;
  if (id >= threads.size() || threads[id].name.empty()) return id == 0 ? "main" : concat("thread ", id);
  const std::string& name = threads[id].name;
  return std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "thread " + name : name;
}

std::string EventNames::object(const Event& event) const {
  // An unlock is spelled with its guard, and a wait releases a mutex that it does not name.
  const bool is_unlock = event.kind == EventKind::Unlock || event.kind == EventKind::UnlockShared;
  if (is_unlock || event.kind == EventKind::Lock || event.kind == EventKind::LockShared) {
    const std::string& call = place(event).library_call;
    if (is_unlock || call.find("::wait") != std::string::npos) return object_at(event.address);
  }
  const std::string& spelled = place(event).object;
  return spelled.empty() ? object_at(event.address) : spelled;
}

// What the first event that names this address calls it.
std::string EventNames::object_at(uint64_t address) const {
  const auto [entry, is_new] = names_by_address_.try_emplace(address);
  if (!is_new) return entry->second;
  constexpr size_t kMostEventsSearched = 100'000;
  const std::vector<Event>& events = execution_.trace.events;
  for (size_t index = 0; index < std::min(events.size(), kMostEventsSearched) && entry->second.empty();
       ++index) {
    const Event& event = events[index];
    const bool may_name = event.kind != EventKind::Allocate && event.kind != EventKind::Free;
    if (event.address == address && may_name) entry->second = place(event).object;
  }
  return entry->second;
}

std::string EventNames::access_text(const Event& event) const {
  const Place& where = place(event);
  std::string name = object(event);

  // Inside the library, the address is some part of the object and its value would mislead.
  if (is_library_detail(event, where)) {
    const std::string inside = "in " + unqualified_name(where.library_call) + "()";
    return verb(is_write(event.kind) ? "write" : "read", name.empty() ? inside : concat(name, ' ', inside));
  }
  if (name.empty()) name = short_address(event.address);
  const bool has_value = event.size <= sizeof event.value;
  const auto with = [&](const char* arrow) {
    return has_value ? concat(name, arrow, format_value(event.value, event.size))
                     : concat(name, " (", event.size, " bytes)");
  };
  switch (event.kind) {
    case EventKind::Read: return verb("read", with(" → "));
    case EventKind::Write: return verb("write", with(" ← "));
    case EventKind::AtomicLoad: return verb("load", with(" → ")) + order_suffix(event.order);
    case EventKind::AtomicStore: return verb("store", with(" ← ")) + order_suffix(event.order);
    default: break;
  }
  const std::string before = has_value ? ", was " + format_value(event.previous, event.size) : "";
  return verb("update", with(" ← ")) + before + order_suffix(event.order);
}

std::string EventNames::synchronisation_text(const Event& event) const {
  std::string name = object(event);
  if (name.empty()) name = short_address(event.address);
  const auto other = static_cast<ThreadId>(event.value);
  switch (event.kind) {
    case EventKind::Lock: return verb("lock", name);
    case EventKind::LockShared: return verb("lock", name + " (shared)");
    case EventKind::Unlock: return verb("unlock", name);
    case EventKind::UnlockShared: return verb("unlock", name + " (shared)");
    case EventKind::TryLockFailed: return "fail to lock " + name;
    case EventKind::Wait: return verb("wait", name);
    case EventKind::Wake: return other == kNoThread ? "wake, not notified" : "woken by " + thread(other);
    case EventKind::Notify:
      return verb("notify",
                  concat(name, ", wakes ", event.value == 0 ? "nobody" : std::to_string(event.value)));
    case EventKind::Acquire: return verb("acquire", name);
    case EventKind::Release: return verb("release", name);
    default: return "time out on " + name;
  }
}

std::string EventNames::text(const Event& event) const {
  switch (event.kind) {
    case EventKind::Fence: return "fence" + order_suffix(event.order);
    case EventKind::Create: return verb("create", thread(static_cast<ThreadId>(event.value)));
    case EventKind::Start: return "start";
    case EventKind::Exit: return "exit";
    case EventKind::Join: return verb("join", thread(static_cast<ThreadId>(event.value)));
    case EventKind::Yield: return "yield";
    case EventKind::Sleep: return verb("sleep", format_duration(event.value));
    case EventKind::Allocate:
      return verb("new", concat(short_address(event.address), " (", counted(event.value, "byte"), ")"));
    case EventKind::Free:
      return verb("free", concat(short_address(event.address), " (", counted(event.value, "byte"), ")"));
    case EventKind::Throw: return "throw";
    case EventKind::SystemCall: return concat("system call ", event.value);
    case EventKind::Compare:
      return concat("compare ", format_value(event.address, 8), " with ", format_value(event.value, 8));
    case EventKind::CallBegin: return concat("call ", event.value);
    case EventKind::CallEnd: return "return";
    default: return is_access(event.kind) ? access_text(event) : synchronisation_text(event);
  }
}

std::string EventNames::stuck_text(ThreadId id) const {
  const ThreadReport& report = execution_.trace.threads[id];
  if (report.state != ThreadState::Blocked) return "spins for ever";
  const std::string holder = report.holder == kNoThread ? "" : thread(report.holder);
  if (report.waits_in == EventKind::Join) return "waits to join " + holder;
  if (report.waits_in == EventKind::Sleep) return "sleeps";
  const Place where = place_of(report.stack, *execution_.sites);
  const bool is_lock = report.waits_in != EventKind::Wait;
  const bool is_relock = is_lock && where.library_call.find("::wait") != std::string::npos;
  std::string name = where.object.empty() || is_relock ? object_at(report.waits_for) : where.object;
  if (!is_lock) return name.empty() ? "waits for ever" : "waits on " + name;
  if (name.empty()) name = "a lock";
  if (report.holder == id) return concat("waits for ", name, ", held by itself");
  return holder.empty() ? "waits for " + name : concat("waits for ", name, ", held by ", holder);
}

}  // namespace heddle
