#include "jobs/merge/merge.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "report/formats.h"
#include "report/reporter.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// The shards of one search.
struct ShardSet {
  std::map<uint32_t, std::string> paths;  // By shard.
  Details scope_details;
};

// What makes two reports parts of one search: command, subject, seed and number of shards.
using SearchKey = std::tuple<std::string, std::string, uint64_t, uint32_t>;

void add_missing(std::vector<std::string>& list, const std::vector<std::string>& added) {
  for (const std::string& item : added) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

void add_classes(const std::vector<ClassNote>& added, std::vector<ClassNote>& classes) {
  for (ClassNote note : added) {
    const auto known = std::ranges::find_if(
        classes, [&](const ClassNote& one) { return one.name == note.name && one.header == note.header; });
    known == classes.end() ? classes.push_back(std::move(note)) : merge_notes(*known, std::move(note));
  }
}

// A report that was copied here from another machine may have its files beside it.
void relocate(std::string& file, const std::string& report_path) {
  if (file.empty() || std::filesystem::exists(file)) return;
  const std::string beside = absolute_path(file, parent_folder(report_path));
  if (std::filesystem::exists(beside)) file = display_path(beside);
}

// "2-4, 7"
std::string missing_shards(const ShardSet& set, uint32_t shards) {
  std::vector<std::string> ranges;
  for (uint32_t shard = 0; shard < shards; ++shard) {
    if (set.paths.contains(shard)) continue;
    const uint32_t first = shard;
    while (shard + 1 < shards && !set.paths.contains(shard + 1)) ++shard;
    ranges.push_back(first == shard ? concat(first + 1) : concat(first + 1, '-', shard + 1));
  }
  return join(ranges, ", ");
}

class Merger {
 public:
  explicit Merger(Reporter& reporter) : reporter_(reporter), merged_(reporter.report()) {
    merged_.exhaustive = true;
    merged_.scope.memory_model = MemoryModel::Cxx;
  }

  void add(const std::string& path) {
    Report report = parse_report(read_file(path), path);
    if (!note_shard(report, path)) return;
    if (!report.error.empty()) gaps_.push_back(concat(path, " ended with an error: ", report.error));
    if (report.interrupted) gaps_.push_back(path + " was interrupted");
    merged_.exhaustive &= report.exhaustive;
    merged_.suppressed = std::max(merged_.suppressed, report.suppressed);
    add_stats(report);
    add_scope(report.scope);
    for (auto* list : {&report.findings, &report.other_findings}) {
      for (Finding& finding : *list) {
        relocate(finding.schedule_path, path);
        relocate(finding.test_path, path);
        relocate(finding.patch_path, path);
        findings_.push_back(std::move(finding));
      }
    }
  }

  void finish() {
    for (const auto& [key, set] : searches_) {
      const auto& [command, subject, seed, shards] = key;
      if (set.paths.size() == shards) continue;
      const bool is_one = shards - set.paths.size() == 1;
      gaps_.push_back(concat(
          is_one ? "shard " : "shards ", missing_shards(set, shards), " of ", shards, is_one ? " is" : " are",
          " missing", searches_.size() > 1 ? concat(" (", command, ' ', subject, ", seed ", seed, ')') : ""));
    }
    merged_.scope.subject = join(subjects_, ", ");
    std::erase_if(merged_.scope.skipped, [&](const SkipNote& skipped) {
      return std::ranges::count(merged_.scope.methods, skipped.method) > 0;
    });
    deliver_findings();
    if (gaps_.empty()) return;
    merged_.exhaustive = false;
    merged_.details["gaps"] = gaps_;
    // A part of the search that is lost must not pass for a part that found nothing.
    if (merged_.findings.empty()) throw Error(join(gaps_, "; "));
    for (const std::string& gap : gaps_) reporter_.warn(gap);
  }

 private:
  // False if that shard has been seen.
  bool note_shard(const Report& report, const std::string& path) {
    // Machines may keep the program in different folders.
    const SearchKey key{report.command,
                        report.command == "run" ? file_name(report.scope.subject) : report.scope.subject,
                        report.seed, report.shards};
    ShardSet& set = searches_.try_emplace(key, ShardSet{{}, report.scope.details}).first->second;
    const auto [first, is_new] = set.paths.emplace(report.shard, path);
    if (!is_new && (report.shards > 1 || first->second == path)) {
      reporter_.warn(concat("shard ", report.shard + 1, '/', report.shards, " is repeated, in ",
                            first->second, " and ", path));
    }
    const auto tree = [](const Details& details) {
      return details.contains("tree") ? details.at("tree") : Detail();
    };
    merged_.exhaustive &= tree(set.scope_details) == tree(report.scope.details);
    if (is_new || report.shards == 1) return is_new || first->second != path;
    // Its work is not counted twice, but a timed run may have found more.
    for (Finding finding : report.findings) {
      finding.count = std::ranges::count(findings_, finding.id, &Finding::id) > 0 ? 0 : finding.count;
      findings_.push_back(std::move(finding));
    }
    return false;
  }

  void add_stats(const Report& report) {
    Stats& total = merged_.stats;
    // The shards of a program's search all run the one test.
    total.tests += report.command == "run" && total.tests >= searches_.size() ? 0 : report.stats.tests;
    total.executions += report.stats.executions;
    total.steps += report.stats.steps;
    total.forgot_stores += report.stats.forgot_stores;
    total.build_seconds += report.stats.build_seconds;
    total.search_seconds += report.stats.search_seconds;
    for (const auto& [name, counter] : report.counters) {
      const auto* count = std::get_if<int64_t>(&counter);
      if (count != nullptr)
        std::get<int64_t>(merged_.counters.try_emplace(name, int64_t{0}).first->second) += *count;
    }
  }

  void add_scope(const Scope& scope) {
    Scope& total = merged_.scope;
    if (!scope.subject.empty()) add_missing(subjects_, {scope.subject});
    total.memory_model = std::min(total.memory_model, scope.memory_model);
    total.threads = std::max(total.threads, scope.threads);
    total.calls = std::max(total.calls, scope.calls);
    add_missing(total.methods, scope.methods);
    add_missing(total.notes, scope.notes);
    for (const RuleNote& rule : scope.rules) add_rule(total, rule);
    for (const TestNote& test : scope.tests) {
      const auto [entry, is_new] = test_indices_.try_emplace(test.name, total.tests.size());
      if (is_new) total.tests.push_back({test.name, test.state, test.reason});
      TestNote& known = total.tests[entry->second];
      if (test.state < known.state) std::tie(known.state, known.reason) = std::tie(test.state, test.reason);
      known.executions += test.executions;
      add_missing(known.findings, test.findings);
      known.concurrent_lines = std::max(known.concurrent_lines, test.concurrent_lines);
      known.shared_lines = std::max(known.shared_lines, test.shared_lines);
    }
    add_coverage(total.coverage, scope.coverage);
    if (scope.classes) add_classes(*scope.classes, total.classes ? *total.classes : total.classes.emplace());
    for (const SkipNote& skipped : scope.skipped) {
      if (std::ranges::count(total.skipped, skipped.method, &SkipNote::method) == 0)
        total.skipped.push_back(skipped);
    }
  }

  // The simplest example of each cluster comes first, and so stands for it.
  void deliver_findings() {
    std::ranges::sort(findings_, {}, [](const Finding& finding) {
      return std::tuple(!finding.excuse.empty(), finding.kind, finding.id, finding.calls, finding.preemptions,
                        finding.schedule_path);
    });
    for (Finding& finding : findings_) {
      if (const std::string excuse = finding.excuse; excuse.empty()) {
        reporter_.add(std::move(finding));
      } else {
        reporter_.add_other(std::move(finding), excuse);
      }
    }
  }

  Reporter& reporter_;
  Report& merged_;
  std::map<SearchKey, ShardSet> searches_;
  std::vector<std::string> subjects_;
  std::map<std::string, size_t> test_indices_;
  std::vector<Finding> findings_;
  std::vector<std::string> gaps_;
};

}  // namespace

int merge_reports(const std::vector<std::string>& paths, const SearchOptions& options) {
  const Budget budget(options);
  Reporter reporter("merge", options, budget);
  reporter.report().shard = 0;
  reporter.report().shards = 1;
  return reporter.conduct([&] {
    Merger merger(reporter);
    for (const std::string& path : paths) merger.add(path);
    merger.finish();
  });
}

}  // namespace heddle
