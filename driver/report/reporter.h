// Every job's way to the user: filters and clusters findings, prints and saves each new one, shows progress
// on a terminal, and writes the reports. Use it from one thread, between batches, so that its order is
// deterministic.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "config/search_options.h"
#include "explore/budget.h"
#include "report/baseline.h"
#include "report/finding.h"
#include "report/report.h"

namespace heddle {

class Console;

class Reporter {
 public:
  // Throws Error at once if a report or the output folder cannot be written.
  Reporter(std::string command, const SearchOptions& options, const Budget& budget);
  ~Reporter();

  // Runs the job, prints the summary and writes the reports, also after Ctrl-C (Stopped ends here) and after
  // an Error (which is thrown again). Returns kExitFinding or kExitClean; or kExitError if it was interrupted
  // before it found anything. A finding in doubt is an Error, unless there is another.
  int conduct(const std::function<void()>& job);

  // Whether a sketch is worth confirming. If its cluster is known, its count is added there.
  bool is_new(const Finding& sketch);
  // Takes a confirmed finding. True if it was shown: neither hidden nor part of a known cluster.
  // From now on, sketches with `sketch_id` count towards it.
  bool add(Finding finding, const std::string& sketch_id = "");
  // Into Report::other_findings, with one line of text. `why` is as in "also in the old version".
  void add_other(Finding finding, const std::string& why, const std::string& sketch_id = "");

  // For the summary: an execution that seemed to fail and is not shown, since it did not fail again with
  // higher limits, or was not run again. `what` is as in "a hang of pop".
  void note_rejected(const std::string& what) { ++doubts_[what].rejected; }
  void note_unexamined(const std::string& what) { ++doubts_[what].unexamined; }
  // A sketch that did not happen again. It gets a warning at the end, unless it has been confirmed by then.
  void note_unrepeated(const Finding& sketch);

  // The finding that a sketch has counted towards; empty if there is none, or it does not fail the job.
  std::string finding_id(const std::string& sketch_id) const;

  bool ignores(FindingKind kind) const { return options_.ignores(kind); }
  // Whether Finding::passing would be shown.
  bool wants_passing() const;
  void keep_passing() { keeps_passing_ = true; }  // For a report that goes into another.
  // The budget is spent, or --fail-fast has its finding.
  bool should_stop() const;

  void say(const std::string& line);           // To standard output, now.
  void warn(const std::string& line);          // To standard error, once for each text.
  void set_activity(const std::string& text);  // In the progress line: "compiling", "3 threads".
  void show_every_event() { every_event_ = true; }

  // After a systematic search of `test`. Shards cover one tree between them only if they agree on its points.
  void note_tree(const std::string& test, const std::vector<SiteIdentity>& points);
  // For the scope, `exhaustive`, and the details.
  Report& report() { return report_; }

 private:
  struct Doubts {
    uint64_t rejected = 0;
    uint64_t unexamined = 0;
  };

  Finding* cluster(const std::string& id);
  bool hide(const Finding& finding, const std::string& sketch_id);
  bool admit(const Finding& finding, const std::string& sketch_id);
  void remember_race(const Finding& finding);
  std::string related_race(const Finding& finding) const;
  void prepare(Finding& finding);
  void keep(Finding finding, std::vector<Finding>& list) const;
  void report_doubts();
  void require_enough_executions();
  void warn_of_unused_ids();
  void warn_of_unrepeated();
  void finish();

  SearchOptions options_;
  const Budget& budget_;
  Report report_;
  std::unique_ptr<Console> console_;
  std::map<std::string, std::string> id_of_sketch_;
  std::map<std::pair<SiteIdentity, SiteIdentity>, std::string> id_of_race_;
  std::set<std::string> hidden_sketches_;
  std::set<std::string> hidden_ids_;
  Baseline baseline_;
  std::map<std::string, Doubts> doubts_;       // By what was seen.
  std::map<std::string, Finding> unrepeated_;  // Sketches, by id.
  std::set<std::string> warnings_;
  std::string trees_;
  size_t full_texts_ = 0;
  bool every_event_ = false;
  bool keeps_passing_ = false;
};

}  // namespace heddle
