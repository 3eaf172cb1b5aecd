#include "report/event_names.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "explore/names.h"
#include "heddle/abi/hooks.h"
#include "report/early_ends.h"
#include "report/sync_names.h"
#include "support/text.h"

namespace heddle {
namespace {

bool is_atomic_call(const Place& place) { return place.library_call.find("atomic") != std::string::npos; }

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

std::string call_text(const SystemCall& call) {
  std::vector<std::string> arguments = call.objects;
  if (call.counts_bytes && call.result >= 0) arguments.push_back(counted(call.result, "byte"));
  const char* error = call.result < 0 ? strerrorname_np(static_cast<int>(-call.result)) : nullptr;
  return concat(call.name, '(', join(arguments, ", "), ')', error != nullptr ? concat(" → ", error) : "");
}

const Symbol* kernel_object_at(const Trace& trace, uint64_t address) {
  const auto object = std::ranges::find(trace.kernel_objects, address, &Symbol::address);
  return object != trace.kernel_objects.end() ? &*object : nullptr;
}

}  // namespace

bool is_library_detail(const Event& event, const Place& place) {
  if (!is_access(event.kind) || place.library_call.empty()) return false;
  return event.kind <= EventKind::Write || !is_atomic_call(place);
}

EventNames::EventNames(const Execution& execution, std::string program)
    : execution_(execution),
      program_(std::move(program)),
      places_(execution),
      early_ends_(find_early_ends(execution)),
      weak_roles_(find_weak_roles(execution.trace)) {
  for (const ThreadReport& thread : execution.trace.threads) ++threads_by_name_[thread.name];
}

EventNames::~EventNames() = default;

const SyncNames& EventNames::sync_names() const {
  if (!sync_names_) sync_names_ = std::make_unique<SyncNames>(execution_, places_, program_);
  return *sync_names_;
}

std::string EventNames::thread(ThreadId id) const {
  const std::vector<ThreadReport>& threads = execution_.trace.threads;
  if (id >= threads.size() || threads[id].name.empty()) return id == 0 ? "main" : concat("thread ", id);
  const std::string& name = threads[id].name;
  const std::string number = threads_by_name_.at(name) > 1 ? concat(" #", id) : "";
  return concat(std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "thread " : "", name, number);
}

std::string EventNames::object(const Event& event) const {
  if (const Symbol* object = kernel_object_at(execution_.trace, event.address)) return object->name;
  const Place& where = place(event);
  // Several atomics may wait on one address of the library's.
  if (is_synchronisation(event.kind) && !is_atomic_call(where))
    return sync_names().of_event(index_in(execution_.trace, event));
  if (!where.object.empty()) return where.object;
  const auto global = std::ranges::find(execution_.trace.globals, event.address, &Symbol::address);
  if (global != execution_.trace.globals.end()) return global->name;
  return is_access(event.kind) && !is_library_detail(event, where) ? earlier_name(event) : "";
}

// What an access shortly before called the same memory, unless that may have been put to another use since.
std::string EventNames::earlier_name(const Event& access) const {
  constexpr uint64_t kMostEventsSearched = 500;
  const uint64_t end = index_in(execution_.trace, access);
  for (uint64_t index = end; index-- > end - std::min(end, kMostEventsSearched);) {
    const Event& event = execution_.trace.events[index];
    const bool is_new_block =
        event.kind == EventKind::Allocate && access.address - event.address < event.value;
    if (is_new_block || event.kind == EventKind::Join) break;
    if (!is_access(event.kind) || event.address != access.address || event.size != access.size) continue;
    const Place& where = place(event);
    if (!where.object.empty() && !is_library_detail(event, where)) return where.object;
  }
  return "";
}

std::string EventNames::access_text(const Event& event) const {
  const Place& where = place(event);
  std::string name = object(event);
  if (kernel_object_at(execution_.trace, event.address) != nullptr)
    return verb(is_write(event.kind) ? "close" : "use", name);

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

// The mark comes first, since a long row is cut at its end.
std::string EventNames::marked_text(const Event& event) const {
  static const char* const marks[] = {"seen", "missed", "overtaken", "stale", "early"};
  const std::string text = access_text(event);
  const auto role = weak_roles_.find(index_in(execution_.trace, event));
  if (role == weak_roles_.end()) return text;
  return concat(marks[static_cast<size_t>(role->second)], ' ', join(split(text, ' '), " "));
}

std::string EventNames::weak_text(const WeakEvents& weak) const {
  const std::vector<Event>& events = execution_.trace.events;
  const Event& access = events[weak.access];
  const auto at = [&](const Event& event) {
    const std::string position = position_of(place(event).frame);
    return position.empty() ? "" : concat(" (", position, ')');
  };
  const auto store_text = [&](std::optional<uint64_t> index, const std::string& otherwise) {
    if (!index) return otherwise;
    const Event& store = events[*index];
    return concat("the ", format_value(store.value, store.size), " that ", thread(store.thread), " stored",
                  at(store));
  };
  const std::string name = object(access).empty() ? short_address(access.address) : object(access);
  const std::string newer = store_text(weak.newer, "a newer value");
  if (is_write(access.kind)) {
    return concat("The store to ", name, " by ", thread(access.thread), at(access),
                  " is early: it takes effect before ", newer, '.');
  }
  return concat("The load of ", name, " by ", thread(access.thread), at(access), " is stale: it reads ",
                store_text(weak.older, "the earlier " + format_value(access.value, access.size)),
                ", and misses ", newer, '.');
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
    default: return concat("time out on ", name, ends_early(event) ? ", early" : "");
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
    case EventKind::Sleep:
      return verb("sleep", format_duration(event.value)) + (ends_early(event) ? ", ends early" : "");
    case EventKind::Allocate:
      return verb("new", concat(short_address(event.address), " (", counted(event.value, "byte"), ")"));
    case EventKind::Free:
      if (const Site site = execution_.sites->site(event.site); (site.flags & kSiteEndsVariable) != 0)
        return verb("end of", site.object.empty() ? short_address(event.address) : std::string(site.object));
      return verb("free", concat(short_address(event.address), " (", counted(event.value, "byte"), ")"));
    case EventKind::Throw: return "throw";
    case EventKind::SystemCall:
      return event.previous == 0 ? concat("system call ", event.value)
                                 : call_text(execution_.trace.system_calls[event.previous - 1]);
    case EventKind::Compare:
      return concat("compare ", format_value(event.address, 8), " with ", format_value(event.value, 8));
    case EventKind::CallBegin: return concat("call ", event.value);
    case EventKind::CallEnd: return "return";
    default: return is_access(event.kind) ? marked_text(event) : synchronisation_text(event);
  }
}

std::string EventNames::stuck_text(ThreadId id) const {
  const ThreadReport& report = execution_.trace.threads[id];
  if (report.state != ThreadState::Blocked) return "spins for ever";
  const std::string holder = report.holder == kNoThread ? "" : thread(report.holder);
  if (report.waits_in == EventKind::Join) return "waits to join " + holder;
  if (report.waits_in == EventKind::Sleep) return "sleeps";
  if (const Symbol* object = kernel_object_at(execution_.trace, report.waits_for))
    return "waits on " + object->name;
  const Place where = place_of(report.stack, *execution_.sites);
  std::string name = is_atomic_call(where) ? where.object : sync_names().awaited_by(id);
  if (report.waits_in == EventKind::Wait) return name.empty() ? "waits for ever" : "waits on " + name;
  if (name.empty()) name = kUnnamedLock;
  if (report.holder == id) return concat("waits for ", name, ", held by itself");
  return holder.empty() ? "waits for " + name : concat("waits for ", name, ", held by ", holder);
}

std::vector<std::string> EventNames::held_locks(ThreadId id) const {
  std::vector<std::string> names = sync_names().held_by(id);
  std::ranges::replace(names, std::string(), std::string(kUnnamedLock));
  return names;
}

}  // namespace heddle
