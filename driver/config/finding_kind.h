#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

// Most severe first.
enum class FindingKind : uint8_t {
  MemoryError,
  Crash,
  Deadlock,
  Livelock,
  Assertion,
  Exception,
  Exit,
  Misuse,
  NonLinearizable,
  Difference,
  SequentialDifference,
  DataRace,
  Atomicity,
};

inline bool is_hang(FindingKind kind) {
  return kind == FindingKind::Deadlock || kind == FindingKind::Livelock;
}

// As in reports and in --ignore: "memory-error".
const std::string& name_of(FindingKind kind);
const std::vector<std::string>& kind_names();
// Throws Error.
FindingKind parse_finding_kind(const std::string& name);

}  // namespace heddle
