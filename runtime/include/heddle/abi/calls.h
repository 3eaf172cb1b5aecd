// The calls that a program makes on its classes, with their arguments. The pass describes the parameters, and
// the runtime reads them if Plan::record_calls asks for it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/abi/sites.h"

namespace heddle {

enum class ShapeKind : uint8_t {
  Opaque,
  Signed,
  Unsigned,
  Floating,
  Enumeration,  // The parts name its enumerators.
  Reference,    // To its one part. It is recorded as that part.
  Pointer,      // To its one part. Also a smart pointer.
  CString,
  Text,      // A pointer to characters, whose count is at `extra`.
  Optional,  // Its one part, which is there if the byte at `extra` is set.
  Record,    // The parts are its members.
  Range,     // A pointer to its first element and, at `extra`, one past its last.
  Span,      // A pointer to its first element and, at `extra`, their count.
};

// How to read a value from memory.
struct ValueShape {
  ShapeKind kind = ShapeKind::Opaque;
  uint32_t offset = 0;  // Within the enclosing Record.
  uint32_t size = 0;    // 0 if the unit does not know.
  int64_t extra = 0;    // An offset from `offset`, or an enumerator's value.
  std::string name = {};
  std::vector<ValueShape> parts = {};
  std::string mask = {};  // Of a small object, which may be a handle: 0xff for each byte that is no padding.

  void fields(auto& visit) { visit(kind, offset, size, extra, name, parts, mask); }
};

// One shape for each word that follows it in a call of __heddle_entry, where it is a frame as in wire.h.
struct Signature {
  bool has_receiver = false;  // The first word is `this`, or the object of a C function.
  std::vector<ValueShape> parameters;
  bool is_return = false;  // Its one word is what the function is about to return.

  void fields(auto& visit) { visit(has_receiver, parameters, is_return); }
};

// Set in the word of a receiver that is a copy. No address has it.
inline constexpr uint64_t kLocalReceiver = uint64_t{1} << 63;

struct RecordedValue {
  // Never Reference. Text stands for CString too, and Range for Span. What could not be read is Opaque.
  ShapeKind kind = ShapeKind::Opaque;
  uint64_t address = 0;  // Where it lay, unless in a register.
  uint32_t size = 0;
  int64_t number = 0;
  double real = 0;
  std::string text;                  // Also an enumerator's name.
  std::vector<RecordedValue> parts;  // None for a null pointer or an empty optional.
  std::string bytes;                 // Under ValueShape::mask. Copies of a handle have the same.

  void fields(auto& visit) { visit(kind, address, size, number, real, text, parts, bytes); }
};

struct RecordedCall {
  uint64_t event = 0;  // How many events came before it.
  SiteId site = kNoSite;
  uint32_t context = 0;  // A ContextId.
  uint16_t thread = 0;
  uint64_t receiver = 0;  // 0 if it has none.
  uint32_t receiver_size = 0;
  std::string receiver_bytes;      // As RecordedValue::bytes.
  bool receiver_is_local = false;  // No other thread can reach it, and `receiver` is the address of a copy.
  bool is_return = false;          // The end of a call. Its one argument is the result.
  std::vector<RecordedValue> arguments;

  void fields(auto& visit) {
    visit(event, site, context, thread, receiver, receiver_size, receiver_bytes, receiver_is_local, is_return,
          arguments);
  }
};

}  // namespace heddle
