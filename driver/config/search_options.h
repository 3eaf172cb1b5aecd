// The options of every search.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/finding_kind.h"
#include "config/option.h"
#include "heddle/abi/orders.h"

namespace heddle {

enum class Strategy : uint8_t { Auto, Random, Pct, Pos, Bounded, Dpor, Predict };

inline const std::vector<std::string> kMemoryModelNames = {"sc", "x86", "c++"};

// Hides the findings that match every field that is given. The strings are globs.
struct Suppression {
  std::optional<FindingKind> kind;
  std::string function;
  std::string file;
  std::string variable;
};

// A line of one of ThreadSanitizer's suppression files.
struct TsanSuppression {
  enum class Type : uint8_t { Race, RaceTop, Mutex, Thread, Signal, Deadlock, CalledFromLibrary };
  Type type;
  std::string pattern;
};

inline constexpr uint32_t kMaxShards = 100'000;

uint32_t available_cores();
uint32_t default_memory_megabytes();

struct SearchOptions {
  std::optional<double> seconds;  // See Budget for the default.
  std::optional<uint64_t> executions;
  uint64_t min_executions = 0;
  uint64_t seed = 1;
  uint32_t jobs = available_cores();
  Strategy strategy = Strategy::Auto;
  uint32_t bound = 2;  // Preemptions, for Strategy::Bounded.
  MemoryModel memory_model = MemoryModel::Cxx;
  bool fail_fast = false;
  uint32_t shard = 0;  // From 0; users count from 1.
  uint32_t shards = 1;
  bool watchdogs = false;  // Report failed checks that needed a long time-out to fire early.
  bool trust_sleeps = false;
  bool isolate = false;
  bool from_start = false;
  uint32_t memory_megabytes = default_memory_megabytes();  // For the whole job.
  std::vector<std::string> allowed_folders;  // Never stored in a schedule, which may come from anybody.

  std::vector<FindingKind> ignore;
  std::vector<std::string> suppress;  // Ids and functions.
  std::vector<Suppression> suppressions;
  std::vector<TsanSuppression> tsan_suppressions;
  bool no_default_suppressions = false;  // Disregard __tsan_default_suppressions.
  std::string baseline;

  std::string out = "heddle-out";
  std::string json;
  std::string junit;
  std::string sarif;
  std::string html;

  bool ignores(FindingKind kind) const;
};

// How to search.
OptionTable search_option_table(SearchOptions& options);
// What to report, and where.
OptionTable report_option_table(SearchOptions& options);

}  // namespace heddle
