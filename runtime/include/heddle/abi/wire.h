// Records as bytes, between two processes of one build. A frame is a 64-bit length and that many bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace heddle::wire {

// Hands the bytes to `sink`, a piece at a time.
template <class Sink>
class Writer {
 public:
  explicit Writer(Sink sink) : sink_(sink) {}

  template <class... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      sink_({reinterpret_cast<const char*>(&value), sizeof value});
    } else if constexpr (requires { value.data(); }) {
      put(uint64_t{value.size()});
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        sink_({reinterpret_cast<const char*>(value.data()), value.size() * sizeof *value.data()});
      } else {
        for (const auto& element : value) put(element);
      }
    } else {
      const_cast<T&>(value).fields(*this);
    }
  }

  Sink sink_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }

  bool read_whole() const { return intact_ && rest_.empty(); }

 private:
  void copy(void* to, size_t size) {
    intact_ = intact_ && size <= rest_.size();
    if (!intact_ || size == 0) return;
    std::memcpy(to, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy(&value, sizeof value);
    } else if constexpr (requires { value.data(); }) {
      uint64_t size = 0;
      get(size);
      intact_ = intact_ && size <= rest_.size();
      if (!intact_) return;
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        copy(value.data(), size * sizeof *value.data());
      } else {
        for (auto& element : value) get(element);
      }
    } else {
      value.fields(*this);
    }
  }

  std::string_view rest_;
  bool intact_ = true;
};

template <class... Records>
uint64_t size_of(const Records&... records) {
  uint64_t size = 0;
  Writer([&size](std::string_view piece) { size += piece.size(); })(records...);
  return size;
}

template <class... Records>
std::string encode(const Records&... records) {
  std::string bytes(size_of(records...), '\0');
  char* end = bytes.data();
  Writer([&end](std::string_view piece) { end += piece.copy(end, piece.size()); })(records...);
  return bytes;
}

// The record with its length in front.
template <class Record>
std::string frame(const Record& record) {
  return encode(size_of(record), record);
}

// `bytes` is a frame without its length. False if they are cut off or left over.
template <class Record>
[[nodiscard]] bool decode(std::string_view bytes, Record& record) {
  Reader reader(bytes);
  reader(record);
  return reader.read_whole();
}

}  // namespace heddle::wire
