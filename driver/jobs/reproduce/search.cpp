#include "jobs/reproduce/search.h"

#include <algorithm>
#include <map>
#include <set>

#include "classes/confirm.h"
#include "classes/fired_rules.h"
#include "classes/shrink.h"
#include "classes/test_rounds.h"
#include "explore/follow_up.h"
#include "jobs/reproduce/generator.h"
#include "jobs/reproduce/interleavings.h"
#include "jobs/reproduce/sequential_failure.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kTestsOneByOne = 6;
constexpr size_t kTestsOfAWorker = 3;
constexpr uint64_t kTestsBeforeOtherShapes = 24;
constexpr int kMostRoundsOfProbes = 8;
constexpr size_t kMostOtherFaults = 6;
// How many more rounds a failure waits for a better one, if it has other lines or needs no second thread.
constexpr uint64_t kRoundsForBetterMatch = 32;

class FailureSearch {
 public:
  FailureSearch(const Reproduction& reproduction, ClassUnderTest& subject, Generator& shapes,
                Reporter& reporter, const std::vector<std::string>& pruning, bool ranks)
      : reproduction_(reproduction),
        subject_(subject),
        reporter_(reporter),
        pruning_(pruning),
        shapes_(shapes),
        rounds_of_shapes_(subject, shapes_),
        generator_(reproduction, subject, shapes_.states(), pruning_, ranks) {
    std::set<uint32_t> methods;
    for (const TargetStack& stack : reproduction_.target.stacks)
      methods.insert(stack.operations.begin(), stack.operations.end());
    shapes_.focus_on(std::move(methods));
  }

  void run(const std::function<bool()>& gives_way) {
    const Budget& budget = subject_.explorer().budget();
    const double halfway = (1 + budget.fraction_spent()) / 2;
    bool has_asked = false;
    for (uint64_t waited = 0; !delivered_ && waited < kRoundsForBetterMatch && !reporter_.should_stop();) {
      explore_batch();
      if (wants_other_shapes()) explore_other_shapes();
      if (likely_ || resemblance_alone() >= Resemblance::Likely) ++waited;
      if (!delivered_ && waited == 0 && budget.fraction_spent() >= halfway && !reporter_.should_stop() &&
          !std::exchange(has_asked, true) && gives_way())
        break;
    }
    if (!delivered_ && likely_ && resemblance_alone() != Resemblance::Same) deliver(*likely_, likely_test_);
    if (const std::optional<SequentialFailure>& alone = generator_.sequential_failure())
      report_sequential(*alone);
    list_other_faults();
    if (!delivered_) say_how_close();
    write_counts();
    rounds_of_shapes_.add_notes(reporter_.report().scope);
    add_fired_rules(subject_, "", reporter_.report().scope);
  }

 private:
  Resemblance resemblance_alone() const {
    const std::optional<SequentialFailure>& failure = generator_.sequential_failure();
    return failure ? failure->likeness.resemblance : Resemblance::None;
  }

  void explore_batch() {
    ++rounds_;
    Explorer& explorer = subject_.explorer();
    const std::vector<GivenScenario>& given = subject_.recipe().options.scenarios;
    std::vector<QueuedTest> tests;
    std::vector<Scenario> scenarios;
    if (given.empty()) {
      tests = generator_.next(tests_ < kTestsOneByOne ? 1 : kTestsOfAWorker * explorer.jobs());
      for (const QueuedTest& test : tests) scenarios.push_back(generator_.scenario(test));
    }
    for (const GivenScenario& one : given) {
      scenarios.push_back(generator_.parse(one));
      tests.push_back({0, {}, 0, static_cast<uint32_t>(tests_ / given.size())});
    }
    is_out_of_tests_ = tests.empty();
    auto results = explorer.map(tests.size(), [&](size_t index, Worker& worker) {
      return explore_interleavings(reproduction_, worker, scenarios[index], subject_.plan(tests_ + index + 1),
                                   tests[index].attempts);
    });
    for (size_t index = 0; index < tests.size(); ++index) {
      std::optional<Exploration>& result = results[index];
      if (!result) continue;
      count(scenarios[index]);
      explorer.budget().count_tests();
      subject_.learn_points(result->points);
      if (result->shares_files) rounds_of_shapes_.count_shared_files();
      queries_ += result->queries;
      steered_work_ += result->work;
      for (const Sighting& sighting : result->sightings) take(sighting);
      if (given.empty()) generator_.passed(std::move(tests[index]), result->finished, result->work);
    }
  }

  bool wants_other_shapes() const {
    const bool is_stuck = tests_ >= kTestsBeforeOtherShapes || (!generator_.reached_point() && rounds_ > 1);
    const bool has_turn = other_work_ <= steered_work_ || is_out_of_tests_;
    return !delivered_ && subject_.recipe().options.scenarios.empty() && is_stuck && has_turn;
  }

  // The paper's tests are two calls after a short prefix. Those of `check` also have callbacks that call
  // back, deep states, and constructors and destructors in threads.
  void explore_other_shapes() {
    const auto take_all = [&](const Scenario& scenario, const Examination& result,
                              const std::vector<Symptom>& symptoms) {
      count(scenario);
      other_work_ += result.work;
      for (const Symptom& symptom : symptoms) {
        if (!delivered_) take({symptom, likeness_of(reproduction_, subject_.explorer().worker(), symptom)});
      }
    };
    for (int round = 0; round < kMostRoundsOfProbes && !reporter_.should_stop(); ++round) {
      if (rounds_of_shapes_.run(take_all)) return;
    }
  }

  void count(const Scenario& scenario) {
    ++tests_;
    add_to_scope(subject_.model(), scenario, reporter_.report().scope);
  }

  void take(const Sighting& sighting) {
    const Resemblance resemblance = sighting.likeness.resemblance;
    if (resemblance == Resemblance::Same) {
      if (!delivered_) deliver(sighting, tests_);
    } else if (resemblance == Resemblance::Likely && !likely_) {
      likely_ = sighting;
      likely_test_ = tests_;
    } else if (resemblance != Resemblance::Likely) {
      if (resemblance == Resemblance::SameFunction &&
          (!closest_ || sighting.symptom.kind < closest_->symptom.kind))
        closest_ = sighting;
      const std::string signature = signature_of(sighting.symptom);
      if (others_.size() < kMostOtherFaults * kMostOtherFaults)
        others_.try_emplace({sighting.symptom.kind, signature}, sighting.symptom);
    }
  }

  void deliver(const Sighting& sighting, uint64_t test) {
    Worker& worker = subject_.explorer().worker();
    if (!recurs_with_higher_limits(subject_, worker, sighting.symptom)) return;
    const Symptom small = shrink(subject_, worker, sighting.symptom, [&](const Symptom& other) {
      return other.kind == sighting.symptom.kind &&
             likeness_of(reproduction_, worker, other).resemblance >= sighting.likeness.resemblance;
    });
    std::optional<Finding> finding = confirm_symptom(subject_, worker, small);
    if (!finding) finding = confirm_symptom(subject_, worker, sighting.symptom);
    if (!finding) return;
    warn_of_lines(sighting.likeness);
    if (sighting.likeness.consequence) show_consequence(*sighting.likeness.consequence, *finding);
    finding->found_in = concat("test ", test);
    finding->details["found_by"] = std::string(sighting.by_solver ? "solver" : "search");
    finding->details["needs_concurrency"] = true;
    delivered_ = !finding->in_doubt;
    reporter_.add(std::move(*finding));
  }

  void show_consequence(const Consequence& consequence, Finding& finding) const {
    using enum Consequence::Kind;
    const char* what = consequence.kind == BadAccess ? "uses that memory again"
                       : consequence.kind == Failure ? "fails"
                                                     : "calls the allocator, whose records may be damaged,";
    finding.other_stacks.push_back(
        {"later, as in the pasted stack", subject_.sites().frames(consequence.stack)});
    finding.explanation.push_back(concat("This is the first bad access. A program that goes on past it ",
                                         what, " where the pasted stack shows."));
    finding.details["fails_later"] = true;
  }

  void warn_of_lines(const Likeness& likeness) {
    if (!likeness.other_lines) return;
    reporter_.warn(concat(
        "matched by function only: this fails in ", reproduction_.code.describe(likeness.path[0]),
        ", and the stack's lines differ. Is it from another version of the code, or an optimised build?"));
  }

  void report_sequential(const SequentialFailure& failure) {
    if (failure.likeness.resemblance < Resemblance::Likely) {
      if (delivered_) return;
      reporter_.report().scope.notes.push_back(
          concat("One thread alone fails in ", reproduction_.code.describe(failure.likeness.path[0]),
                 ", but not as the stack shows: ", describe(subject_.model(), failure.scenario)));
      return;
    }
    if (delivered_) {
      reporter_.report().scope.notes.push_back("It also fails there without a second thread: " +
                                               describe(subject_.model(), failure.scenario));
      return;
    }
    std::optional<Finding> finding;
    if (!follow_up(subject_.explorer().budget(), Stage::Confirming,
                   [&] { finding = confirm_sequential_failure(subject_, failure.scenario); })) {
      throw Error("the job ended before it could confirm that one thread alone fails there: " +
                  describe(subject_.model(), failure.scenario));
    }
    if (!finding) return;
    warn_of_lines(failure.likeness);
    reporter_.add(std::move(*finding));
    delivered_ = true;
  }

  void list_other_faults() {
    size_t tried = 0;
    for (const auto& [key, symptom] : others_) {
      if (reporter_.ignores(symptom.kind)) continue;
      if (tried++ == kMostOtherFaults) break;
      std::optional<Finding> finding =
          confirm_symptom(subject_, subject_.explorer().worker(), symptom, OrderAdvice::None);
      if (finding && !finding->in_doubt) reporter_.add_other(std::move(*finding), "met on the way");
    }
  }

  void say_how_close() {
    const CodePath& wanted = reproduction_.target.stacks[0].path;
    const size_t depth = std::min(generator_.best_depth(), wanted.size());
    std::string text;
    if (closest_) {
      text = concat("a ", name_of(closest_->symptom.kind), " in ",
                    reproduction_.code.describe(closest_->likeness.path[0]), ", from ",
                    describe(subject_.model(), closest_->symptom.scenario));
    } else if (depth == wanted.size() || generator_.reached_point()) {
      text = "calls reach the point of failure, but no schedule failed there";
    } else if (depth > 0) {
      text = concat("calls reach ", reproduction_.code.describe(wanted[wanted.size() - depth]), " but never ",
                    reproduction_.code.describe(wanted[wanted.size() - depth - 1]),
                    "; --argument or --construct may open the way");
    } else {
      text = concat("no call reaches ", reproduction_.code.describe(wanted.back()),
                    "; --argument or --construct may open the way");
    }
    reporter_.report().details["closest"] = text;
    reporter_.report().scope.notes.push_back(concat("Closest: ", text, "."));
  }

  void write_counts() {
    Report& report = reporter_.report();
    report.details["reproduced"] = delivered_;
    for (const auto& [operation, reason] : generator_.refusals())
      report.scope.skipped.push_back({subject_.model().operations[operation].signature, reason});
    report.counters["states"] = static_cast<int64_t>(generator_.states());
    report.counters["candidates"] = static_cast<int64_t>(generator_.candidates());
    report.counters["solver_queries"] = static_cast<int64_t>(queries_);
    std::vector<std::string> removed;
    for (const std::string& name : pruning_strategies()) {
      const auto count = pruning_.removed().find(name);
      if (count == pruning_.removed().end()) continue;
      report.counters["pruned_" + name] = static_cast<int64_t>(count->second);
      removed.push_back(concat(name, " ", with_commas(count->second)));
    }
    if (removed.empty() || generator_.candidates() == 0) return;
    report.scope.notes.push_back(concat("Of ", counted(generator_.candidates(), "candidate test"),
                                        ", pruned by ", join(removed, ", "), "."));
  }

  const Reproduction& reproduction_;
  ClassUnderTest& subject_;
  Reporter& reporter_;
  Pruning pruning_;
  Generator& shapes_;
  TestRounds rounds_of_shapes_;
  TestGenerator generator_;

  uint64_t rounds_ = 0;
  uint64_t tests_ = 0;
  uint64_t steered_work_ = 0;
  uint64_t other_work_ = 0;
  uint64_t queries_ = 0;
  bool is_out_of_tests_ = false;
  bool delivered_ = false;
  std::optional<Sighting> likely_;
  uint64_t likely_test_ = 0;
  std::optional<Sighting> closest_;
  std::map<std::pair<FindingKind, std::string>, Symptom> others_;  // The most severe first.
};

}  // namespace

void search_for_failure(const Reproduction& reproduction, ClassUnderTest& subject, Generator& shapes,
                        Reporter& reporter, const std::vector<std::string>& pruning, bool ranks,
                        const std::function<bool()>& gives_way) {
  FailureSearch(reproduction, subject, shapes, reporter, pruning, ranks).run(gives_way);
}

void add_to_scope(const ClassModel& model, const Scenario& scenario, Scope& scope) {
  scope.threads = std::max(scope.threads, static_cast<uint32_t>(scenario.threads.size()));
  for (const std::vector<Step>& thread : scenario.threads)
    scope.calls = std::max(scope.calls, static_cast<uint32_t>(thread.size()));
  for (const std::string& method : concurrent_methods(model, scenario)) {
    if (std::ranges::count(scope.methods, method) == 0) scope.methods.push_back(method);
  }
}

}  // namespace heddle
