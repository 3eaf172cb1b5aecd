// Nothing here is instrumented, so no thread is switched out in the middle of it and the globals need no
// lock.

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <typeinfo>

#include "heddle/harness_support.h"

namespace heddle_harness {
namespace {

struct Slot {
  void* address;
  void* owner;
  Destroy destroy;
};

// Every probe hashes the globals, so only as many lie there as a generated test needs.
constexpr uint32_t kSlotsInPage = 64;
Slot first_page[kSlotsInPage];
Slot** later_pages;
Text* other_notes;
thread_local Call* current;

void* allocate(size_t size) {
  void* memory = std::calloc(1, size);
  if (memory == nullptr) std::abort();
  return memory;
}

template <class Plain>
Plain take(const unsigned char*& next) {
  Plain value;
  std::memcpy(&value, next, sizeof value);
  next += sizeof value;
  return value;
}

void add_called(Text& out, const Text& notes) {
  if (notes.size() == 0) return;
  out.next();
  out.add("called ");
  out.add_collected(notes);
}

Slot& slot_at(uint32_t index) {
  if (index < kSlotsInPage) return first_page[index];
  if (later_pages == nullptr)
    later_pages = static_cast<Slot**>(allocate(kMaxSlots / kSlotsInPage * sizeof(Slot*)));
  Slot*& page = later_pages[index / kSlotsInPage];
  if (page == nullptr) page = static_cast<Slot*>(allocate(sizeof first_page));
  return page[index % kSlotsInPage];
}

}  // namespace

void Steps::operator()() const {
  for (const unsigned char* next = begin; next < end;) {
    const auto thunk = take<int64_t>(next);
    const auto size = take<int64_t>(next);
    __heddle_thunk(thunk)(next, size);
    next += size;
  }
}

unsigned current_call() { return current == nullptr ? 0 : current->header.index + 1; }

Note::Note(unsigned made_in) : made_in_(made_in) { __heddle_quiet_begin(); }

Note::~Note() {
  if (made_in_ != 0 && made_in_ == current_call()) {
    current->notes_.collect(text);
  } else {
    if (other_notes == nullptr) other_notes = new (std::calloc(1, sizeof(Text))) Text;
    other_notes->collect(text);
  }
  __heddle_quiet_end();
}

Call::Call(const unsigned char* arguments) : header(take<CallHeader>(arguments)), next_(arguments) {
  __heddle_quiet_begin();
  if (!header.is_nested) current = this;
  if (header.receiver != kNoSlot && receiver() == nullptr) fail();
}

Call::~Call() {
  if (header.is_nested) {
    if (stage_ != Stage::Calling) __heddle_quiet_end();
    return;
  }
  current = nullptr;
  if (stage_ == Stage::Preparing || stage_ == Stage::Failed) {
    __heddle_call_skipped();
  } else {
    add_called(out, notes_);
    if (stage_ == Stage::Threw) __heddle_call_threw();
    if (out.size() > 0) __heddle_call_result(out.data(), out.size());
  }
  __heddle_quiet_end();
}

long long Call::integer() { return take<int64_t>(next_); }

double Call::real() { return take<double>(next_); }

const char* Call::text() {
  const auto* text = reinterpret_cast<const char*>(next_);
  next_ += std::strlen(text) + 1;
  return text;
}

const char* Call::lasting_text() {
  const char* const original = text();
  const size_t size = std::strlen(original) + 1;
  return static_cast<const char*>(std::memcpy(allocate(size), original, size));
}

Steps Call::steps() {
  const auto size = static_cast<size_t>(integer());
  const auto* copy = static_cast<const unsigned char*>(std::memcpy(allocate(size + 1), next_, size));
  next_ += size;
  return {copy, copy + size};
}

void* Call::resource() {
  void* const address = slot_at(static_cast<uint32_t>(integer())).address;
  if (address == nullptr) fail();
  return address;
}

void* Call::receiver() const {
  return header.receiver == kNoSlot ? nullptr : slot_at(header.receiver).address;
}

void Call::keep(const void* address, void* owner, Destroy destroy) const {
  if (header.slot != kNoSlot) slot_at(header.slot) = {const_cast<void*>(address), owner, destroy};
}

void Call::fail() { stage_ = Stage::Failed; }

void Call::begin() {
  stage_ = Stage::Calling;
  __heddle_quiet_end();
  if (!header.is_nested) __heddle_call_begin();
}

void Call::end() {
  if (!header.is_nested) __heddle_call_end();
  __heddle_quiet_begin();
  stage_ = Stage::Returned;
}

void Call::threw() {
  if (stage_ != Stage::Calling) return;
  end();
  stage_ = Stage::Threw;
  const std::type_info* const type = abi::__cxa_current_exception_type();
  char* const name = type == nullptr ? nullptr : abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
  if (name != nullptr) out.add(name);
  std::free(name);
}

// The slot stays filled, so that a later use is the use after free that it would be in a program.
void Call::destroy_receiver() const {
  const Slot& slot = slot_at(header.receiver);
  if (slot.destroy != nullptr) slot.destroy(slot.owner);
}

void Call::add_other_notes() {
  if (other_notes != nullptr) add_called(out, *other_notes);
}

}  // namespace heddle_harness
