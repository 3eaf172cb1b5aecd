// The site table: what the pass says about every instruction that it instruments.
//
// One table per translation unit, free of relocations so that the runtime can hand it to the driver as it is:
//   SiteTableHeader, SiteRecord[site_count], LocationRecord[location_count], char[string_bytes]
// Strings are offsets into the last part and end in NUL. Offset 0 is the empty string.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle {

inline constexpr uint32_t kSiteTableVersion = 2;

// Numbers the sites of one process from 1, table after table in order of registration.
using SiteId = uint32_t;
inline constexpr SiteId kNoSite = 0;

// Names a site across builds: it does not depend on lines, paths, local names or other functions.
using SiteIdentity = uint64_t;

enum class SiteKind : uint8_t {
  Read,
  Write,
  AtomicLoad,
  AtomicStore,
  AtomicUpdate,
  Fence,
  Call,
  Deallocation,  // A direct call of free, realloc or operator delete.
  Trap,          // A division, trap or unreachable, which can fail without touching memory.
  Compare,
  Pause,
  Entry,  // Of a public method; see calls.h.
};

enum SiteFlag : uint16_t {
  // In a no_sanitize("thread") function: still a scheduling point if it races, but never reported.
  kSiteRacesIgnored = 1,
  // A call of the C++ library that drops a locale, and so may destroy the program's facets.
  kSiteDropsLocale = 2,
  // A call whose result the program looks at.
  kSiteResultUsed = 4,
  // A call of a library without instrumentation whose synchronisation the pass knows.
  kSiteIsModelled = 8,
  // A Deallocation that is the end of a local variable's life.
  kSiteEndsVariable = 16,
  // An atomic update that promises a full barrier on each side, as the __sync builtins do.
  kSiteIsBarrier = 32,
  // An atomic operation of the standard library on a variable of its own, such as a count of waiters. The
  // library keeps its promises whatever its orders say, so this always takes the newest store.
  kSiteIsLibrarysOwn = 64,
  // A Compare whose second operand is a constant.
  kSiteTestsConstant = 128,
  // A Read or a Write of a `volatile` variable.
  kSiteIsVolatile = 256,
};

struct SiteTableHeader {
  uint32_t version;
  uint32_t site_count;
  uint32_t location_count;
  uint32_t string_bytes;
};

struct SiteRecord {
  SiteIdentity identity;
  uint32_t location;  // Index of the innermost LocationRecord.
  uint32_t object;    // String: what is accessed or locked, as the source spells it ("head_->next").
  uint32_t callee;    // String: linkage name of a direct call's target.
  SiteKind kind;
  uint8_t reserved;
  uint16_t flags;
};

struct LocationRecord {
  uint32_t function;   // String: linkage name.
  uint32_t file;       // String: absolute where the debug information allows.
  uint32_t line : 22;  // 0 without debug information, as is the next. Also 0 if it does not fit.
  uint32_t column : 10;
  uint32_t inlined_at;  // 1 + index of the caller's LocationRecord, or 0.
};

inline const SiteRecord* sites_of(const SiteTableHeader* table) {
  return reinterpret_cast<const SiteRecord*>(table + 1);
}

inline const LocationRecord* locations_of(const SiteTableHeader* table) {
  return reinterpret_cast<const LocationRecord*>(sites_of(table) + table->site_count);
}

inline const char* strings_of(const SiteTableHeader* table) {
  return reinterpret_cast<const char*>(locations_of(table) + table->location_count);
}

inline size_t byte_size(const SiteTableHeader* table) {
  return static_cast<size_t>(strings_of(table) - reinterpret_cast<const char*>(table)) + table->string_bytes;
}

}  // namespace heddle
