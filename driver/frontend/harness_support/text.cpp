// No template of the C++ library is used here: the linker could choose the user's instrumented copy of it.

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "heddle/harness_support.h"

namespace heddle_harness {
namespace {

constexpr size_t kItems = 16;
constexpr size_t kItemSize = 256;
alignas(64) char items[kItems][kItemSize];

// Collected items end in a newline, which no item holds.
size_t item_length(const char* from, const char* end) {
  return static_cast<const char*>(std::memchr(from, '\n', end - from)) - from;
}

bool comes_before(const char* one, size_t one_size, const char* other, size_t other_size) {
  const int order = std::memcmp(one, other, one_size < other_size ? one_size : other_size);
  return order < 0 || (order == 0 && one_size < other_size);
}

}  // namespace

void* item(long long number) { return items[static_cast<size_t>(number) % kItems]; }

Text::Text() : data_(inline_), capacity_(sizeof inline_) {}

Text::~Text() {
  if (data_ != inline_) std::free(data_);
}

void Text::add(const char* text) { add(text, std::strlen(text)); }

void Text::add(const char* text, size_t size) {
  if (size_ + size > capacity_) {
    capacity_ = 2 * (size_ + size);
    auto* larger = static_cast<char*>(std::malloc(capacity_));
    if (larger == nullptr) std::abort();
    std::memcpy(larger, data_, size_);
    if (data_ != inline_) std::free(data_);
    data_ = larger;
  }
  std::memcpy(data_ + size_, text, size);
  size_ += size;
}

void Text::next() {
  if (size_ > 0) add(", ");
}

void Text::number(long long value) {
  if (value < 0) add("-");
  natural(value < 0 ? 0 - static_cast<unsigned long long>(value) : value);
}

// Not snprintf, which would be most of the cost of a short call.
void Text::natural(unsigned long long value) {
  char digits[20];
  size_t first = sizeof digits;
  do {
    digits[--first] = static_cast<char>('0' + (value % 10));
    value /= 10;
  } while (value != 0);
  add(digits + first, sizeof digits - first);
}

// Fifteen digits leave out the noise that the order of a sum brings.
void Text::real(double value) {
  if (value != 0 && value > -1e9 && value < 1e9 && value == static_cast<int>(value)) {
    number(static_cast<int>(value));
    return;
  }
  char digits[32];
  add(digits, std::snprintf(digits, sizeof digits, "%.15g", value));
}

void Text::quoted(const char* text, size_t size) {
  add("\"");
  for (size_t i = 0; i < size; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\n') {
      add("\\n");
    } else if (byte < ' ' || byte > '~') {
      char escape[8];
      add(escape, std::snprintf(escape, sizeof escape, "\\%03o", byte));
    } else {
      if (byte == '"' || byte == '\\') add("\\");
      add(text + i, 1);
    }
  }
  add("\"");
}

void Text::pointer(const volatile void* address) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(items);
  if (offset >= sizeof items || offset % kItemSize != 0) {
    add(address == nullptr ? "null" : "non-null");
    return;
  }
  add("item(");
  natural(offset / kItemSize);
  add(")");
}

// By bisection, since a task that repeats leaves very many notes.
void Text::collect(const Text& item) {
  size_t place = 0;
  for (size_t end = size_; place < end;) {
    size_t middle = place + ((end - place) / 2);
    while (middle > place && data_[middle - 1] != '\n') --middle;
    const size_t length = item_length(data_ + middle, data_ + size_);
    if (comes_before(item.data_, item.size_, data_ + middle, length)) {
      end = middle;
    } else {
      place = middle + length + 1;
    }
  }
  const size_t after = size_ - place;
  add(item.data_, item.size_);
  add("\n");
  std::memmove(data_ + place + item.size_ + 1, data_ + place, after);
  std::memcpy(data_ + place, item.data_, item.size_);
  data_[place + item.size_] = '\n';
}

void Text::add_collected(const Text& items) {
  for (size_t place = 0; place < items.size_;) {
    const size_t length = item_length(items.data_ + place, items.data_ + items.size_);
    if (place > 0) add(", ");
    add(items.data_ + place, length);
    place += length + 1;
  }
}

}  // namespace heddle_harness
