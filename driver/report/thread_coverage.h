// What ran in more than one thread, and what ran where Heddle could not see it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "explore/site_table.h"
#include "heddle/abi/protocol.h"
#include "report/report.h"

namespace heddle {

class ThreadCoverage {
 public:
  // Keeps the reference.
  explicit ThreadCoverage(const SiteTable& sites) : sites_(sites) {}

  // The answer to a request with Plan::thread_coverage.
  void add(const Response& response);
  void add(const ThreadCoverage& other);
  void add_test(const std::vector<SiteThread>& sites);  // All of one further test.

  // Those that ran while there was more than one thread, each with its thread as in SiteThread.
  const std::map<SiteId, uint32_t>& sites() const { return threads_; }

  // Whether any access may have been hidden from the search, which then cannot have covered every schedule.
  bool has_gaps() const { return ignored_accesses_ || !unseen_.empty(); }
  void describe_gaps(Scope& scope) const;
  void describe_functions_and_lines(Scope& scope) const;
  LineCoverage lines() const;
  void count_lines(TestNote& test) const;

 private:
  const SiteTable& sites_;
  std::map<SiteId, uint32_t> threads_;
  std::set<std::string> unseen_;  // Libraries and functions.
  bool ignored_accesses_ = false;
};

}  // namespace heddle
