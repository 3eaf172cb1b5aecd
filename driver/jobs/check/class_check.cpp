#include "jobs/check/class_check.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "classes/scenario_search.h"
#include "classes/test_rounds.h"
#include "classes/triage.h"
#include "jobs/check/coverage.h"
#include "jobs/check/evidence.h"
#include "report/thread_coverage.h"
#include "scenario/storage.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostKeptTests = 256;
constexpr uint64_t kExecutionsOfKeptTest = 64;

class ClassCheck {
 public:
  ClassCheck(ClassUnderTest& subject, const CheckShare& share, Reporter& reporter)
      : subject_(subject),
        reporter_(reporter),
        budget_(subject.explorer().budget()),
        share_(share),
        generator_(subject, share.guidance),
        rounds_(subject, generator_),
        threads_(subject.sites()),
        coverage_(subject),
        evidence_(subject),
        triage_(subject, reporter) {}

  // The names in the summary start with `prefix`.
  void run(const std::string& prefix) {
    const size_t known = reporter_.report().findings.size();
    try {
      subject_.recipe().options.scenarios.empty() ? search_generated() : search_given();
    } catch (const Stopped&) {
      summarise(prefix);
      throw;
    }
    summarise(prefix);
    if (reporter_.report().findings.size() != known || interrupted()) return;
    coverage_.require_tested(generator_);
    // That the threads of a given test keep apart may be just what it is meant to show.
    if (subject_.recipe().options.scenarios.empty()) evidence_.require();
  }

 private:
  bool goes_on() const {
    const double spent = budget_.fraction_spent();
    return !reporter_.should_stop() && spent < share_.until && (spent < share_.at_least || is_growing());
  }

  // It has reached something new in the second half of its time.
  bool is_growing() const { return 2 * last_news_ > budget_.fraction_spent() || budget_.stats().tests == 0; }

  void search_generated() {
    if (share_.learnt != nullptr) run_kept_tests(*share_.learnt);
    while (!rounds_.has_no_more_tests() && goes_on()) rounds_.run(take_);
  }

  // Those that failed come first, so that a fault does not come and go with the seed.
  void run_kept_tests(Learnt& learnt) {
    rounds_.note_threads();
    known_sites_.insert(learnt.sites.begin(), learnt.sites.end());
    for (const FailedTest& failed : std::exchange(learnt.failed, {})) {
      if (std::optional<Test> test = load_test(failed.scenario))
        rounds_.run({{test->scenario, failed.replay}, *test}, take_);
    }
    for (const std::string& stored : learnt.tests) {
      if (reporter_.should_stop() || 2 * budget_.fraction_spent() > share_.at_least) break;
      if (std::optional<Test> test = load_test(stored)) rounds_.run({*test}, take_);
    }
  }

  // None if the class or its contract has changed too much since.
  std::optional<Test> load_test(const std::string& stored) {
    try {
      return generator_.adopt(load_scenario(subject_.model(), stored), kExecutionsOfKeptTest);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void note_news(const Scenario& scenario, const Response& response, Learnt& learnt) {
    threads_.add_test(response.site_threads);
    const size_t known = known_sites_.size();
    for (const SiteThread& ran : response.site_threads)
      known_sites_.insert(subject_.sites().site(ran.site).identity);
    if (known_sites_.size() > known || coverage_.pairs() > learnt.pairs)
      last_news_ = budget_.fraction_spent();
    learnt.pairs = std::max<uint64_t>(learnt.pairs, coverage_.pairs());
    if (known_sites_.size() > known) new_tests_.push_back(store_scenario(subject_.model(), scenario));
  }

  void keep(Learnt& learnt) {
    learnt.sites.assign(known_sites_.begin(), known_sites_.end());
    // The latest went furthest.
    learnt.tests.insert(learnt.tests.begin(), new_tests_.rbegin(), new_tests_.rend());
    learnt.tests.resize(std::min(learnt.tests.size(), kMostKeptTests));
    for (const auto* findings : {&reporter_.report().findings, &reporter_.report().other_findings}) {
      for (const Finding& finding : *findings)
        learnt.failed.push_back({finding.schedule.scenario, finding.schedule.plan});
    }
    learnt.is_growing = is_growing();
    ++learnt.searches;
    reporter_.report().scope.coverage = threads_.lines();
  }

  void merge(const Scenario& scenario, const Examination& result, const std::vector<Symptom>& symptoms) {
    coverage_.add(scenario, result);
    evidence_.add(scenario, result);
    if (share_.learnt != nullptr && !result.fails_serially)
      note_news(scenario, result.response, *share_.learnt);
    if (result.broke_invariant && !std::exchange(warned_of_invariant_, true)) {
      reporter_.warn(concat("the invariant is false even without concurrency, after '",
                            describe(subject_.model(), scenario), "'"));
    }
    for (const Symptom& symptom : symptoms) {
      const bool has_finding = !reporter_.report().findings.empty();
      if (has_finding && (subject_.options().fail_fast || budget_.seconds_left() < -1)) return;
      triage_.take(symptom, concat("test ", budget_.stats().tests));
    }
  }

  void search_given() {
    std::vector<Scenario> scenarios;
    for (const GivenScenario& given : subject_.recipe().options.scenarios)
      scenarios.push_back(generator_.read_scenario(given));
    bool exhaustive = true;
    for (size_t index = 0; index < scenarios.size(); ++index) {
      const double spent = budget_.fraction_spent();
      const double until = spent + ((share_.until - spent) / static_cast<double>(scenarios.size() - index));
      budget_.count_tests();
      coverage_.add(scenarios[index]);
      exhaustive &= search_scenario(subject_, scenarios[index], triage_, reporter_, until);
    }
    reporter_.report().exhaustive = exhaustive;
  }

  void summarise(const std::string& prefix) {
    Scope& scope = reporter_.report().scope;
    coverage_.summarise(generator_, prefix, scope);
    if (share_.learnt != nullptr) keep(*share_.learnt);
    rounds_.add_notes(scope);
  }

  ClassUnderTest& subject_;
  Reporter& reporter_;
  Budget& budget_;
  const CheckShare& share_;
  Generator generator_;
  TestRounds rounds_;
  TestRounds::Take take_ = std::bind_front(&ClassCheck::merge, this);
  ThreadCoverage threads_;
  Coverage coverage_;
  Evidence evidence_;
  Triage triage_;
  std::set<SiteIdentity> known_sites_;
  std::vector<std::string> new_tests_;
  double last_news_ = 0;  // As a fraction of the budget.
  bool warned_of_invariant_ = false;
};

}  // namespace

void check_class(ClassUnderTest& subject, const CheckShare& share, Reporter& reporter) {
  ClassCheck(subject, share, reporter).run(share.prefix);
}

}  // namespace heddle
