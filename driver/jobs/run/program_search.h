// `heddle run`: the search of a whole program.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "explore/explorer.h"
#include "jobs/run/rounds.h"
#include "report/reporter.h"

namespace heddle {

class ProgramSearch {
 public:
  // Takes a confirmed finding and its sketch's id.
  using Deliver = std::function<void(Finding, const std::string&)>;

  // Findings go to `deliver`, or else straight to the reporter.
  ProgramSearch(Explorer& explorer, const SearchOptions& options, Reporter& reporter,
                Deliver deliver = nullptr);

  // For points and sites to focus on that are known beforehand.
  Plan& plan() { return rounds_.base(); }

  // Until the reporter says stop or every schedule is covered. Throws Error if nothing could be tested.
  void run();
  // The same, but only up to this fraction of the budget, and without the closing notes.
  void run_until(double fraction);
  // Reports what a request made elsewhere showed, and learns its points.
  void learn(const Request& request, const Response& response);

  uint64_t passed() const { return passed_; }
  // By Response::covered.
  const std::set<SiteId>& covered() const { return covered_; }

 private:
  Responses execute(const std::vector<Request>& requests);
  void examine(const Request& request, const Response& response);
  void examine_race(const Request& request, const Race& race);
  void examine_outcome(const Request& request, const Outcome& outcome);
  void examine_failure(const Request& request, const Outcome& outcome);
  void examine_cut_off(const Request& request, const Outcome& outcome);
  void take(std::optional<Finding> finding, const Finding& sketch, uint64_t first_execution);
  bool is_worth_confirming(const Finding& sketch);
  bool any_ended() const { return passed_ + failed_ + set_aside_ > 0; }
  void describe_scope();

  Explorer& explorer_;
  const SearchOptions& options_;
  Reporter& reporter_;
  Deliver deliver_;
  Rounds rounds_;

  uint64_t examined_ = 0;  // Executions before the response in hand.
  uint64_t passed_ = 0;
  uint64_t failed_ = 0;
  uint64_t set_aside_ = 0;
  uint64_t cut_off_ = 0;
  uint64_t usual_events_ = 0;
  uint32_t long_runs_followed_ = 0;
  bool round_is_complete_ = true;
  std::string cut_off_reason_;
  std::string isolated_by_;
  std::set<SiteId> covered_;
  std::map<std::string, uint32_t> failed_confirmations_;
  std::set<std::string> unexamined_;  // Ids of sketches.
};

// The program as `heddle run` was told it, to be started in the working directory.
Program locate_program(const std::string& name, std::vector<std::string> arguments);

int run_program(const Program& program, const SearchOptions& options);

// A failed check that needed a long time-out to fire early.
bool is_watchdog(const Outcome& outcome);

// For an execution that was cut off at the event limit: a livelock, if it passes the highest limit too.
Finding describe_endless(const ExecutionPtr& execution);
Response run_to_highest_limit(Explorer& explorer, Request replay);
bool passed_event_limit(const Outcome& outcome);

}  // namespace heddle
