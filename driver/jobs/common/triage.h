// Takes a search's symptoms to the Reporter. Only what may be a new fault is shrunk and confirmed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jobs/common/examine.h"
#include "report/reporter.h"

namespace heddle {

class Triage {
 public:
  Triage(ClassUnderTest& subject, Reporter& reporter) : subject_(subject), reporter_(reporter) {}

  // Between batches. True if the symptom was of a fault that had not been seen.
  bool take(const Symptom& symptom, const std::string& found_in);

  // Symptoms that did not happen again in a fresh process, or before a more patient judge.
  uint64_t unconfirmed() const { return unconfirmed_; }

 private:
  // Tests that make at least these calls and show this signature are taken to show this fault.
  struct Known {
    std::vector<std::string> methods;
    std::string id;
  };

  std::optional<std::string> known_id(const Symptom& symptom) const;
  void remember(const Symptom& symptom, const std::string& id);
  bool count_towards(const std::string& id, const Symptom& symptom);
  bool is_ignored(const Symptom& symptom) const;
  bool reject(const Symptom& symptom);

  ClassUnderTest& subject_;
  Reporter& reporter_;
  std::map<std::string, std::vector<Known>> known_;  // By signature.
  std::map<std::string, int> rejections_;
  uint64_t unconfirmed_ = 0;
};

}  // namespace heddle
