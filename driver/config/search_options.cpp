#include "config/search_options.h"

#include <llvm/Support/Threading.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "config/tsan_suppressions.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint32_t kMaxJobs = 1024;

void set_shard(SearchOptions& options, const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw Error("expected K/N, such as 2/8, not '" + text + "'");
  options.shards = static_cast<uint32_t>(parse_number(parts[1], 1, kMaxShards));
  options.shard = static_cast<uint32_t>(parse_number(parts[0], 1, options.shards)) - 1;
}

}  // namespace

bool SearchOptions::ignores(FindingKind kind) const { return std::ranges::count(ignore, kind) > 0; }

uint32_t available_cores() { return llvm::hardware_concurrency().compute_thread_count(); }

uint32_t default_memory_megabytes() {
  uint64_t bytes =
      static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  for (const char* of_container :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (uint64_t limit = 0; std::ifstream(of_container) >> limit) bytes = std::min(bytes, limit);
  }
  const uint64_t plenty = uint64_t{1024} * std::max(available_cores(), 8U);
  return static_cast<uint32_t>(std::min((bytes >> 20) / 2, plenty));
}

OptionTable search_option_table(SearchOptions& options) {
  using enum Option::Arity;
  Option allow_folder = list_option(
      "allow-folder", "DIR", "Generated tests may change and remove what is in it", options.allowed_folders);
  allow_folder.is_path = true;
  return {
      {"time", "TIME", "Search budget, not counting compilation (default 10s)", One,
       [&](const std::string& text) { options.seconds = parse_seconds(text); }},
      {"executions", "N", "Budget in executions; given alone, it makes the search repeatable", One,
       [&](const std::string& text) { options.executions = parse_number(text, 1, UINT64_MAX); }},
      number_option("min-executions", "Exit with 2 if nothing was found in fewer executions than these",
                    options.min_executions),
      number_option("seed", "Seed of every random choice (default 1)", options.seed),
      number_option("jobs", "Worker processes (default: all cores)", options.jobs, 1, kMaxJobs),
      word_option("strategy", "S", "auto, random, pct, pos, bounded, dpor or predict (default auto)",
                  {"auto", "random", "pct", "pos", "bounded", "dpor", "predict"}, options.strategy),
      number_option("bound", "Most preemptions, for --strategy bounded (default 2)", options.bound),
      word_option("memory-model", "M", "What atomics may do: c++, x86 or sc (default c++)", kMemoryModelNames,
                  options.memory_model),
      switch_option("fail-fast", "Stop at the first finding", options.fail_fast),
      {"shard", "K/N", "This machine's part of the search", One,
       [&](const std::string& text) { set_shard(options, text); }},
      switch_option("watchdogs", "Report checks that fail only if a long time-out fires early",
                    options.watchdogs),
      switch_option("trust-sleeps", "Let the other threads finish their work before a sleep ends",
                    options.trust_sleeps),
      switch_option("isolate", "Fork for every execution, and use the real kernel", options.isolate),
      switch_option("from-start", "Make every execution in full, without snapshots", options.from_start),
      number_option("memory", "Megabytes for the whole search (default: up to half of the machine's)",
                    options.memory_megabytes, 1),
      allow_folder,
  };
}

OptionTable report_option_table(SearchOptions& options) {
  const auto ignore = [&](const std::string& text) {
    for (const std::string& kind : split(text, ',')) options.ignore.push_back(parse_finding_kind(kind));
  };
  Option tsan_suppressions = {"tsan-suppressions", "FILE",
                              "Do not report what this file of ThreadSanitizer's suppresses",
                              Option::Arity::Many, [&](const std::string& path) {
                                std::ranges::move(parse_tsan_suppressions(read_file(path), path),
                                                  std::back_inserter(options.tsan_suppressions));
                              }};
  tsan_suppressions.is_path = true;
  return {
      offering(kind_names(),
               {"ignore", "KIND", "Do not report this kind of finding", Option::Arity::Many, ignore}),
      list_option("suppress", "X", "Do not report the finding with this id, or those in this function",
                  options.suppress),
      tsan_suppressions,
      switch_option("no-default-suppressions", "Disregard TSAN_OPTIONS and __tsan_default_suppressions",
                    options.no_default_suppressions),
      path_option("baseline", "FILE", "A JSON report; the findings in it do not fail the job",
                  options.baseline),
      path_option("out", "DIR", "Folder for schedules and generated tests (default heddle-out)", options.out),
      path_option("json", "FILE", "Write the report as JSON", options.json),
      path_option("junit", "FILE", "Write the report as JUnit XML", options.junit),
      path_option("sarif", "FILE", "Write the report as SARIF 2.1.0", options.sarif),
      path_option("html", "FILE", "Write the findings and their timelines as one HTML page", options.html),
  };
}

}  // namespace heddle
