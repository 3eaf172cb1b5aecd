// Takes a search's symptoms to the Reporter. Only what may be a new fault is shrunk and confirmed.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classes/examine.h"
#include "report/reporter.h"
#include "support/backoff.h"

namespace heddle {

class Triage {
 public:
  using Deliver = std::function<void(Finding)>;

  // Findings go to `deliver`, or else straight to the reporter.
  Triage(ClassUnderTest& subject, Reporter& reporter, Deliver deliver = nullptr)
      : subject_(subject), reporter_(reporter), deliver_(std::move(deliver)) {}

  // Between batches. True if the symptom was of a fault that had not been seen. Never throws Stopped, and the
  // summary says what was not confirmed.
  bool take(const Symptom& symptom, const std::string& found_in);

 private:
  // Tests that make at least these calls and look alike are taken to show this fault.
  struct Known {
    std::vector<std::string> methods;
    std::string id;
  };

  bool is_known_fault(const Symptom& symptom, const Symptom& seen);
  std::optional<std::string> known_id(const Symptom& symptom) const;
  void remember(const Symptom& symptom, const std::string& id);
  bool count_towards(const std::string& id, const Symptom& symptom);
  bool is_ignored(const Symptom& symptom) const;
  bool reject(const Symptom& symptom);
  bool pass_over(const Symptom& symptom);

  ClassUnderTest& subject_;
  Reporter& reporter_;
  Deliver deliver_;
  std::map<std::string, std::vector<Known>> known_;  // By appearance.
  std::map<std::string, Backoff> rejections_;
  std::set<std::string> rejected_;  // Appearances.
  std::set<std::string> raced_members_;
};

}  // namespace heddle
