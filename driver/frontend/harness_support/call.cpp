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

struct Object {
  void* address;
  void* owner;
  Destroy destroy;
};

struct Handle {
  Handle* next;  // Made by an earlier call, so that the list does not depend on the interleaving.
  uint32_t call;
  uint32_t object;
  void* address;
  Destroy destroy;
};

Object objects[kMaxObjects];
Handle* handles;
Text* other_notes;
thread_local Call* current;

void* allocate(size_t size) {
  void* memory = std::malloc(size);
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

// Other threads may run during the destructor, so the handle leaves the list first.
void drop_at(Handle** link) {
  Handle* const handle = *link;
  *link = handle->next;
  handle->destroy(handle->address);
  std::free(handle);
}

}  // namespace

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
  current = this;
}

Call::~Call() {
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

void* Call::other_object() { return objects[integer()].address; }

void* Call::handle() {
  const long long call = integer();
  for (const Handle* handle = handles; handle != nullptr; handle = handle->next) {
    if (handle->call == call) return handle->address;
  }
  return nullptr;
}

void* Call::object() const { return objects[header.object].address; }

void Call::adopt(const void* object, void* owner, Destroy destroy) {
  objects[header.object] = {const_cast<void*>(object), owner, destroy};
  if (object == nullptr) stage_ = Stage::Failed;
}

void Call::keep(void* handle, Destroy destroy) const {
  void* const memory = allocate(sizeof(Handle));
  Handle** link = &handles;
  while (*link != nullptr && (*link)->call > header.index) link = &(*link)->next;
  *link = new (memory) Handle{*link, header.index, header.object, handle, destroy};
}

void Call::begin() {
  stage_ = Stage::Calling;
  __heddle_quiet_end();
  __heddle_call_begin();
}

void Call::end() {
  __heddle_call_end();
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

void drop_handle(const void* handle) {
  Handle** link = &handles;
  while ((*link)->address != handle) link = &(*link)->next;
  drop_at(link);
}

void Call::drop_handles() const {
  for (Handle** link = &handles; *link != nullptr;) {
    if ((*link)->object == header.object) {
      drop_at(link);
    } else {
      link = &(*link)->next;
    }
  }
}

void Call::destroy_object() const {
  const Object& object = objects[header.object];
  if (object.destroy != nullptr) object.destroy(object.owner);
}

void Call::add_notes() {
  if (header.object == 0 && other_notes != nullptr) add_called(out, *other_notes);
}

}  // namespace heddle_harness
