// What the thunks of a generated harness are made of. It is compiled with the user's flags, from C++11 on, so
// it only declares: the code is in libheddle_harness.a, optimised and not instrumented.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "heddle/abi/harness.h"

#ifdef __cpp_exceptions
#define HEDDLE_TRY try
#define HEDDLE_CATCH catch (...)
#define HEDDLE_RETHROW throw
#else
#define HEDDLE_TRY if (true)
#define HEDDLE_CATCH else
#define HEDDLE_RETHROW
#endif

namespace heddle_harness {

// A slot holds what one call has made, for later calls to use.
constexpr uint32_t kMaxSlots = 1 << 18;
constexpr uint32_t kNoSlot = kMaxSlots;

// ScenarioCall::arguments is this and then each value: a string ends in NUL, a number or a slot has 8 bytes,
// and the steps of a callback are their size and then, for each, its thunk, its size and its bytes.
struct CallHeader {
  uint32_t index;  // In the scenario.
  uint32_t receiver;
  uint32_t slot;   // For what it makes.
  uint16_t count;  // Of arguments.
  bool alone;      // No other call of the scenario is running.
  bool is_nested;  // A callback makes it, as part of another call.
};

// A result. A generated test has a class like this, which must give the same text.
class Text {
 public:
  Text();
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  ~Text();

  void add(const char* text);
  void add(const char* text, size_t size);
  void next();  // A comma, unless it is empty.
  void number(long long value);
  void natural(unsigned long long value);
  void real(double value);
  void quoted(const char* text, size_t size);
  void pointer(const volatile void* address);  // Null, an item, or neither.

  // For things whose order means nothing: collect them in a Text of their own, and then add that.
  void collect(const Text& item);
  void add_collected(const Text& items);

  const char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  char* data_;
  size_t size_ = 0;
  size_t capacity_;
  char inline_[232];
};

// Memory that a pointer may point to when only its identity matters.
void* item(long long number);

// The index of this thread's call, plus 1. A stand-in keeps it, to know the call that it was made for.
unsigned current_call();

// One use of a stand-in. It joins the result of the call `made_in`, if that is this thread's current one, and
// otherwise that of the test's last observation.
class Note {
 public:
  explicit Note(unsigned made_in);
  ~Note();

  Text text;

 private:
  unsigned made_in_;
};

using Destroy = void (*)(void*);

template <class T>
void destroy(void* object) {
  delete static_cast<T*>(object);
}

// The calls that a callback makes.
struct Steps {
  void operator()() const;

  const unsigned char* begin;
  const unsigned char* end;
};

// One call, from its arguments to its result. Only what happens between begin and end is watched.
class Call {
 public:
  explicit Call(const unsigned char* arguments);
  ~Call();

  long long integer();
  double real();
  const char* text();
  const char* lasting_text();  // On the heap, for the callee to keep.
  Steps steps();
  void* resource();  // Null if the call that was to make it has not.

  void* receiver() const;  // Likewise, or if the call has none.
  bool is_possible() const {
    return stage_ == Stage::Preparing;
  }  // If not, it must not begin, and is skipped.
  void keep(const void* address, void* owner, Destroy destroy) const;
  void fail();  // A constructor has made nothing.

  void begin();
  void end();
  void threw();  // In a catch block.

  void destroy_receiver() const;
  void add_other_notes();

  CallHeader header;
  Text out;

 private:
  friend class Note;
  enum class Stage : uint8_t { Preparing, Calling, Returned, Threw, Failed };

  const unsigned char* next_;
  Stage stage_ = Stage::Preparing;
  Text notes_;
};

}  // namespace heddle_harness
