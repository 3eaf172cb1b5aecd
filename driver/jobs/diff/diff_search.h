// Lines 1 to 15 of CONDIFF's figure 3. The paper draws tests at random. Here they come from the generator of
// `heddle check`, once for each version, since a pair that one version serialises may be the very one to
// split in the other; and once more for the methods that were added.
#pragma once

#include <memory>
#include <vector>

#include "jobs/check/coverage.h"
#include "jobs/diff/comparison.h"
#include "jobs/diff/new_version_check.h"
#include "jobs/diff/untested_changes.h"
#include "report/thread_coverage.h"

namespace heddle {

class DiffSearch {
 public:
  // Keeps references. Throws Error if no constructor works.
  DiffSearch(Versions& versions, ComparisonOptions options, Reporter& reporter);

  // Until the reporter says stop.
  Tested run();

 private:
  struct Source {
    Version version;
    std::unique_ptr<Generator> generator;
  };

  Generator& add_source(Version version, const Operations& focus, bool affects_all);
  const std::vector<GivenScenario>& scenarios() const;
  void search_generated();
  void search_given();
  std::vector<Test> tests_of_uncalled();
  bool run_round(const Source& source, std::vector<Test> round);
  void check_alone(std::vector<Test> tests, Generator& generator);
  void count_as_tested(const Scenario& scenario);

  Versions& versions_;
  Reporter& reporter_;
  Comparison comparison_;
  NewVersionCheck alone_;
  Coverage coverage_;
  Random random_;
  std::vector<Source> sources_;  // The first is the new version's, and calls all its methods.
  Tested tested_;
  std::optional<ThreadCoverage> threads_;
};

}  // namespace heddle
