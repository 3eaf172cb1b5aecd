// Framed records over a descriptor.
#pragma once

#include <string>

#include "base/system.h"
#include "heddle/abi/wire.h"

namespace heddle::rt {

// Returns false once the other end has closed.
template <class Record>
bool receive_record(int descriptor, Record& record) {
  uint64_t size = 0;
  if (!read_all(descriptor, &size, sizeof size)) return false;
  if (size > uint64_t{1} << 34) fatal("this program was built by another Heddle; rebuild it");
  std::string bytes(size, '\0');
  if (!read_all(descriptor, bytes.data(), size)) return false;
  if (!wire::decode(bytes, record)) fatal("this program was built by another Heddle; rebuild it");
  return true;
}

// Nobody is left to work for if it fails.
template <class Record>
void send_record(int descriptor, const Record& record) {
  if (!write_all(descriptor, wire::frame(record))) exit_process(0);
}

}  // namespace heddle::rt
