// Records the calls that a program makes on its classes, with their arguments.
#include "entry/entries.h"

#include <sys/uio.h>

#include <algorithm>
#include <bit>
#include <cstdarg>
#include <cstring>
#include <functional>

#include "heddle/abi/wire.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

constexpr uint64_t kLongestRecordedText = 1 << 16;
constexpr uint64_t kMostRecordedElements = 64;
constexpr size_t kMostEarlyCalls = 200'000;

Recorder* early_recorder;

// An argument may dangle, and the program must fail where it uses it and not here.
bool peek(uintptr_t address, void* bytes, size_t size) {
  const iovec to{bytes, size};
  const iovec from{pointer_to<void>(address), size};
  return kernel(SYS_process_vm_readv, kernel(SYS_getpid), &to, 1, &from, 1, 0) == static_cast<long>(size);
}

std::string masked_bytes(const ValueShape& shape, uintptr_t at) {
  std::string bytes(shape.mask.size(), '\0');
  if (bytes.empty() || !peek(at, bytes.data(), bytes.size())) return {};
  std::ranges::transform(bytes, shape.mask, bytes.begin(), std::bit_and<char>());
  return bytes;
}

RecordedValue read_value(const ValueShape& shape, uintptr_t start);

void read_c_string(uintptr_t letters, RecordedValue& value) {
  constexpr size_t kChunk = 256;  // Divides a page, so that a chunk is readable as a whole or not at all.
  char chunk[kChunk];
  while (value.text.size() < kLongestRecordedText) {
    const size_t size = kChunk - letters % kChunk;
    if (!peek(letters, chunk, size)) return;
    const char* end = std::find(chunk, chunk + size, '\0');
    value.text.append(chunk, static_cast<size_t>(end - chunk));
    letters += size;
    if (end == chunk + size) continue;
    value.kind = ShapeKind::Text;
    return;
  }
}

void read_elements(const ValueShape& element, uintptr_t first, uint64_t count, RecordedValue& value) {
  if (count > kMostRecordedElements) return;
  value.kind = ShapeKind::Range;
  for (uint64_t index = 0; index < count; ++index) {
    value.parts.push_back(read_value(element, first + index * element.size));
  }
}

// For the shapes that fit a register.
RecordedValue read_word(const ValueShape& shape, uint64_t word) {
  RecordedValue value{.kind = shape.kind, .size = shape.size, .number = static_cast<int64_t>(word)};
  const unsigned spare_bits = shape.size == 0 || shape.size > 8 ? 0 : 64 - 8 * shape.size;
  switch (shape.kind) {
    case ShapeKind::Signed:
    case ShapeKind::Enumeration:
      value.number = static_cast<int64_t>(word << spare_bits) >> spare_bits;
      for (const ValueShape& enumerator : shape.parts) {
        if (value.text.empty() && enumerator.extra == value.number) value.text = enumerator.name;
      }
      break;
    case ShapeKind::Floating:
      value.real =
          shape.size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(word)) : std::bit_cast<double>(word);
      break;
    case ShapeKind::Reference: return read_value(shape.parts.front(), word);
    case ShapeKind::Pointer:
      if (word != 0) value.parts.push_back(read_value(shape.parts.front(), word));
      break;
    case ShapeKind::CString:
      value.kind = word == 0 ? ShapeKind::Pointer : ShapeKind::Opaque;
      if (word != 0) read_c_string(word, value);
      break;
    default: break;
  }
  return value;
}

// For the shapes that are a pointer and, at ValueShape::extra, an end or a count.
void read_sequence(const ValueShape& shape, uintptr_t at, RecordedValue& value) {
  uint64_t first = 0;
  uint64_t second = 0;
  if (!peek(at, &first, sizeof first) || !peek(at + shape.extra, &second, sizeof second)) return;
  if (shape.kind == ShapeKind::Text) {
    if (second > kLongestRecordedText) return;
    value.text.resize(second);
    if (peek(first, value.text.data(), second)) value.kind = ShapeKind::Text;
  } else if (const ValueShape& element = shape.parts.front(); element.size != 0) {
    read_elements(element, first, shape.kind == ShapeKind::Span ? second : (second - first) / element.size,
                  value);
  }
}

RecordedValue read_value(const ValueShape& shape, uintptr_t start) {
  const uintptr_t at = start + shape.offset;
  RecordedValue value{.address = at, .size = shape.size, .bytes = masked_bytes(shape, at)};
  uint64_t word = 0;
  switch (shape.kind) {
    case ShapeKind::Opaque: break;
    case ShapeKind::Text:
    case ShapeKind::Range:
    case ShapeKind::Span: read_sequence(shape, at, value); break;
    case ShapeKind::Optional:
      if (peek(at + shape.extra, &word, 1)) value.kind = shape.kind;
      if (word != 0) value.parts.push_back(read_value(shape.parts.front(), at));
      break;
    case ShapeKind::Record:
      value.kind = shape.kind;
      for (const ValueShape& member : shape.parts) value.parts.push_back(read_value(member, at));
      break;
    default:
      if (!peek(at, &word, shape.size == 0 || shape.size > 8 ? 8 : shape.size)) break;
      value = read_word(shape, word);
      if (shape.kind != ShapeKind::Reference) value.address = at;
  }
  return value;
}

// Null if the call is not to be recorded.
Recorder* recorder_of_calls() {
  if (snapshot_is_reached()) return self().attention == kTraced ? settings.recorder : nullptr;
  if (early_recorder == nullptr) early_recorder = new Recorder(0);
  return early_recorder->trace().calls.size() < kMostEarlyCalls ? early_recorder : nullptr;
}

}  // namespace

void add_early_calls(Trace& trace) {
  if (early_recorder == nullptr) return;
  const Trace& early = early_recorder->trace();
  const auto shifted = [offset = trace.contexts.size()](ContextId id) -> ContextId {
    return id == 0 ? 0 : id + offset;
  };
  for (const ContextNode& node : early.contexts) trace.contexts.push_back({shifted(node.caller), node.site});
  trace.calls.insert(trace.calls.begin(), early.calls.begin(), early.calls.end());
  for (RecordedCall& call : std::span(trace.calls).first(early.calls.size()))
    call.context = shifted(call.context);
}

}  // namespace heddle::rt

namespace rt = heddle::rt;

uint8_t __heddle_records_calls;

// NOLINTNEXTLINE(cert-dcl50-cpp): a word for each parameter, without a stack slot at every entry.
void __heddle_entry(heddle::SiteId site, const char* framed_signature, ...) {
  rt::Recorder* recorder = rt::recorder_of_calls();
  if (recorder == nullptr) return;
  uint64_t size = 0;
  std::memcpy(&size, framed_signature, sizeof size);
  heddle::Signature signature;
  if (!heddle::wire::decode({framed_signature + sizeof size, size}, signature)) return;

  heddle::RecordedCall& call = recorder->add_call(site);
  call.is_return = signature.is_return;
  va_list words;
  va_start(words, framed_signature);
  for (const heddle::ValueShape& shape : signature.parameters) {
    const uint64_t word = va_arg(words, uint64_t);
    if (signature.has_receiver && &shape == signature.parameters.data()) {
      call.receiver = word & ~heddle::kLocalReceiver;
      call.receiver_is_local = word != call.receiver;
      if (shape.parts.empty()) continue;
      call.receiver_size = shape.parts.front().size;
      call.receiver_bytes = rt::masked_bytes(shape.parts.front(), call.receiver);
    } else {
      call.arguments.push_back(rt::read_word(shape, word));
    }
  }
  va_end(words);
}
