// What a search has tested of a class, and what it has not.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "classes/generator.h"
#include "report/report.h"
#include "report/time_outs.h"

namespace heddle {

class Coverage {
 public:
  explicit Coverage(const ClassUnderTest& subject) : subject_(subject), set_aside_(subject.options()) {}

  void add(const Scenario& scenario, const Examination& examination);
  // A test that is taken to have run.
  void add(const Scenario& scenario);

  uint64_t tests() const { return tests_; }
  size_t pairs() const { return pairs_.size(); }  // Of methods that ran together.
  // Throws Error if "nothing found" would say more than the search has shown.
  void require_tested(const Generator& generator) const;
  // Adds to what `scope` has. Its names start with `prefix`.
  void summarise(const Generator& generator, const std::string& prefix, Scope& scope) const;

  // The part of that which says nothing of pairs and lines.
  void summarise_methods(const Generator& generator, const std::string& prefix, Scope& scope) const;

 private:
  // Empty if it was tested.
  std::string why_untested(const Generator& generator, uint32_t method) const;
  void require_methods(const Generator& generator) const;
  std::string pairs_note(const Generator& generator) const;
  std::string lines_note(const Generator& generator, Scope& scope) const;

  const ClassUnderTest& subject_;
  std::set<uint32_t> called_;
  std::set<OperationPair> pairs_;
  Shape largest_ = {0, 0};
  size_t longest_prefix_ = 0;
  uint64_t tests_ = 0;
  uint64_t serial_failures_ = 0;
  uint64_t ended_early_ = 0;
  uint64_t limited_ = 0;
  std::string limit_;
  uint64_t undecided_ = 0;
  SetAside set_aside_;
  uint64_t refused_ = 0;
  std::string refusal_;
  std::string uncontrolled_;
};

}  // namespace heddle
