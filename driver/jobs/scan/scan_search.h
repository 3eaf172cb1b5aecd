// Runs the candidates' tasks side by side, and gathers what they find into one report.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "jobs/scan/class_task.h"
#include "report/reporter.h"
#include "support/children.h"

namespace heddle {

class ScanSearch {
 public:
  // Keeps the references.
  ScanSearch(const Project& project, const std::vector<ScanCandidate>& candidates,
             std::set<const FunctionFacts*> in_threads, const Settings& settings, Reporter& reporter,
             Budget& budget, const ProjectChange* change);

  // `chosen` are indices of candidates. Fills the report's classes.
  void run(const std::vector<size_t>& chosen);

 private:
  struct Entry {
    std::optional<ClassNote> note;
    Learnt learnt;
    TimeShare share;        // While it runs.
    LineCoverage coverage;  // Only if it owns a helper.
    bool is_repeat = false;
    bool is_built = false;
    bool is_unchanged = false;
  };

  bool should_stop() const;
  void run_round(std::vector<size_t> round, size_t later, bool is_last);
  bool start(size_t index, size_t waiting, bool is_last_round);
  void finish(const ChildResult& ended);
  void take_findings(size_t index, const ClassRecipe& recipe, Report& report, ClassNote& note);
  void set_note(size_t index, ClassNote note);
  // Returns those that must be tested alone.
  std::vector<size_t> settle_helpers(const std::vector<size_t>& helpers);
  void spend_rest(const std::vector<size_t>& chosen);

  const Project& project_;
  const std::vector<ScanCandidate>& candidates_;
  std::set<const FunctionFacts*> in_threads_;
  const Settings& settings_;
  Reporter& reporter_;
  Budget& budget_;
  const ProjectChange* change_;
  std::map<std::string, Words> notes_;  // With the classes that each is about.
  size_t slots_ = 1;
  size_t total_ = 0;
  size_t done_ = 0;
  std::optional<TimeShares> shares_;
  std::vector<Entry> entries_;
  std::set<size_t> running_;
  Children children_;
};

}  // namespace heddle
