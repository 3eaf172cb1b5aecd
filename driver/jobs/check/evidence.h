// What a search must have shown before it may say that it found nothing, beyond having called the methods:
// that threads did share something, and that no execution was endless.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "classes/examine.h"

namespace heddle {

class Evidence {
 public:
  explicit Evidence(ClassUnderTest& subject) : subject_(subject) {}

  void add(const Scenario& scenario, const Examination& examination);

  // Runs a few of those tests again. Throws Error.
  void require() const;

 private:
  struct CutOff {
    Scenario scenario;
    Request replay;
  };

  void add_sample(const Scenario& scenario);
  bool has_sharing() const;
  void require_end(const CutOff& test) const;

  ClassUnderTest& subject_;
  std::set<std::vector<std::string>> methods_of_samples_;
  std::vector<Scenario> samples_;
  std::vector<CutOff> cut_off_;  // Under one schedule, although others ended.
};

}  // namespace heddle
