#include "jobs/diff/comparison.h"

#include <algorithm>
#include <utility>

#include "classes/culprit.h"
#include "explore/follow_up.h"
#include "report/describe.h"
#include "scenario/edit.h"
#include "scenario/supply.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kDroppedTestsPerCheck = 16;
constexpr uint64_t kFirstExecutions = 256;
constexpr uint64_t kMostExecutions = 65'536;

constexpr const char* kFilterCounters[] = {"", "filtered_no_conflict", "filtered_not_impacted",
                                           "filtered_seen"};

Both<const SerialRuns*> serial_runs_of(const ComparedTest& test) {
  return {{&test.serial[Version::Old], &test.serial[Version::New]}};
}

}  // namespace

Comparison::Comparison(Versions& versions, const ComparisonOptions& options, Reporter& reporter)
    : versions_(versions), options_(options), reporter_(reporter), old_results_(versions) {}

void Comparison::compare(std::vector<ComparedTest>& tests) {
  const std::vector<ComparedTest*> alike = run_serially(tests);
  check(options_.filter ? filter(alike) : alike);
}

bool Comparison::compare_to_the_end(const std::vector<Both<Scenario>>& scenarios) {
  const Budget& budget = versions_[Version::New].explorer().budget();
  for (uint64_t executions = kFirstExecutions; !reporter_.should_stop();
       executions = std::min(2 * executions, kMostExecutions)) {
    Plan plan = versions_[Version::New].plan(budget.stats().tests);
    plan.executions = std::min(executions, budget.executions_left());
    std::vector<ComparedTest> tests;
    for (Both<Scenario> both : scenarios) {
      for (const Version version : kVersions) drop_differing_state(version, both[version]);
      tests.push_back({std::move(both), plan});
    }
    const size_t differing = differing_state_.size();
    compare(tests);
    if (differing_state_.size() > differing) continue;
    const auto on_all = [&](bool Behaviours::* property) {
      return std::ranges::all_of(tests, [&](const ComparedTest& test) {
        return std::ranges::all_of(test.behaviours.values, property);
      });
    };
    if (on_all(&Behaviours::finished) || std::ranges::none_of(tests, &ComparedTest::checked))
      return on_all(&Behaviours::exhaustive);
  }
  return false;
}

// Returns those in which the versions agree, and work.
std::vector<ComparedTest*> Comparison::run_serially(std::vector<ComparedTest>& tests) {
  for (const Version version : kVersions) {
    versions_[version].explorer().for_each(tests.size(), [&](size_t index, Worker& worker) {
      tests[index].serial[version] =
          heddle::run_serially(versions_[version], worker, tests[index].scenarios[version], options_.filter);
    });
  }
  std::vector<ComparedTest*> alike;
  for (ComparedTest& test : tests) {
    if (test.serial[Version::Old].orders.empty() || test.serial[Version::New].orders.empty()) continue;
    versions_[Version::New].explorer().budget().count_tests();
    if (const std::optional<SequentialDifference> difference = sequential_difference(test)) {
      ++counts_["differ_sequentially"];
      test.differs_serially = true;
      take_sequential(test, *difference);
    } else if (test.serial[Version::Old].fails || test.serial[Version::New].fails) {
      ++counts_["fail_sequentially"];
    } else if (!learns_differing_state(test)) {
      alike.push_back(&test);
    }
  }
  return alike;
}

std::optional<SequentialDifference> Comparison::sequential_difference(const ComparedTest& test) {
  const auto find = [&] {
    return first_difference(serial_runs_of(test),
                            versions_.rules_of(Version::New, test.scenarios[Version::New]));
  };
  std::optional<SequentialDifference> difference = find();
  if (!difference || differing_.contains(signature_at(test, *difference))) return difference;
  // A change of layout moves every address.
  follow_up(versions_.budget(), Stage::Confirming,
            [&] { versions_.learn_address_dependence(test.scenarios); });
  return find();
}

const std::string& Comparison::signature_at(const ComparedTest& test,
                                            const SequentialDifference& difference) const {
  const ClassModel& model = versions_[Version::New].model();
  return model.operations[all_calls(model, test.scenarios[Version::New])[difference.call].operation]
      .signature;
}

std::vector<ComparedTest*> Comparison::filter(const std::vector<ComparedTest*>& tests) {
  const auto screenings = versions_[Version::New].explorer().map(tests.size(), [&](size_t index, Worker&) {
    const ComparedTest& test = *tests[index];
    return screen(versions_.matching(), test.scenarios[Version::New],
                  {{&test.serial[Version::Old].trace, &test.serial[Version::New].trace}});
  });
  std::vector<ComparedTest*> kept;
  for (size_t index = 0; index < tests.size(); ++index) {
    const std::optional<Screening>& screening = screenings[index];
    if (!screening) continue;
    const Filtered verdict = traces_.insert(screening->traces).second ? screening->verdict : Filtered::Seen;
    const bool sampled = verdict > Filtered::NoConflict && ++dropped_ % kDroppedTestsPerCheck == 0;
    if (verdict == Filtered::Kept || sampled) {
      kept.push_back(tests[index]);
    } else {
      ++counts_[kFilterCounters[static_cast<size_t>(verdict)]];
      tests[index]->compared = true;
    }
  }
  return kept;
}

Behaviours Comparison::explore(Version version, Worker& worker, const ComparedTest& test) const {
  Plan plan = versions_[version].plan(0);
  plan.seed = test.plan.seed;
  plan.executions = test.plan.executions;
  plan.events = test.plan.events;
  plan.coverage = test.plan.coverage;
  plan.thread_coverage = options_.notes_lines && version == Version::New;
  return explore_behaviours(versions_, version, worker, test.scenarios[version], std::move(plan));
}

void Comparison::check(std::vector<ComparedTest*> tests) {
  for (const Version version : {Version::New, Version::Old}) {
    auto results = versions_[version].explorer().map(tests.size(), [&](size_t index, Worker& worker) {
      const ComparedTest& test = *tests[index];
      // A kept result has no executions to show, so it serves only where there is nothing to show.
      std::optional<Behaviours> kept =
          version == Version::Old ? old_results_.find(test.scenarios[version]) : std::nullopt;
      const auto in_new = [&](const auto& entry) {
        return test.behaviours[Version::New].seen.contains(entry.first);
      };
      if (kept && (!test.behaviours[Version::New].finished || std::ranges::all_of(kept->seen, in_new)))
        return std::move(*kept);
      return explore(version, worker, test);
    });
    std::vector<ComparedTest*> done;
    for (size_t index = 0; index < tests.size(); ++index) {
      // The job has ended, but a fault that the new version has shown still needs the old one's answer.
      if (version == Version::Old && !results[index] && tests[index]->behaviours[Version::New].has_fault() &&
          reporter_.report().findings.empty() && !std::exchange(has_run_late_, true)) {
        follow_up(versions_.budget(), Stage::Confirming, [&] {
          results[index] = explore(version, versions_[version].explorer().spare_worker(), *tests[index]);
        });
      }
      if (std::optional<Behaviours>& result = results[index]) {
        versions_[version].learn_points(result->points);
        done.emplace_back(tests[index])->behaviours[version] = std::move(*result);
      }
    }
    tests = std::move(done);
  }
  for (ComparedTest* test : tests) {
    test->checked = true;
    test->compared = std::ranges::none_of(test->behaviours.values, [](const Behaviours& behaviours) {
      return behaviours.fails_serially || behaviours.seen.empty();
    });
    ++counts_["behavioural_checks"];
    counts_["old_results_reused"] += test->behaviours[Version::Old].executions == 0 ? 1 : 0;
    old_results_.add(test->scenarios[Version::Old], test->behaviours[Version::Old]);
    for (const Version version : kVersions) {
      for (const auto& [behaviour, symptom] : test->behaviours[version].seen) {
        if (behaviour.sort != Sort::Results && !behaviour.detail.empty()) faults_[version].insert(behaviour);
      }
    }
    take_concurrent(*test, Version::New);
    take_concurrent(*test, Version::Old);
  }
}

void Comparison::take_sequential(const ComparedTest& test, const SequentialDifference& difference) {
  const std::string& signature = signature_at(test, difference);
  differing_.insert(signature);
  const std::string key = concat(signature, difference.fails[Version::Old] ? " old" : "",
                                 difference.fails[Version::New] ? " new" : "");
  if (reporter_.ignores(FindingKind::SequentialDifference) || has_enough() || known_id(key, {}, 1)) return;
  Finding finding = describe_sequential_difference(versions_, test.scenarios[Version::New], difference);
  known_[key].push_back({{}, finding.id});
  show(std::move(finding));
}

void Comparison::take_concurrent(const ComparedTest& test, Version side) {
  if (reporter_.ignores(FindingKind::Difference) || has_enough()) return;
  const Behaviours& ours = test.behaviours[side];
  const Behaviours& theirs = test.behaviours[other_than(side)];
  std::vector<Behaviour> found;
  if (!follow_up(versions_.budget(), Stage::Confirming,
                 [&] { found = only_in(versions_, side, ours, theirs); }))
    return;
  for (const Behaviour& behaviour : found) {
    // Where there is a fault, on either side, the results that only one version has mostly come with it.
    if (behaviour.sort == Sort::Results && (ours.has_fault() || theirs.has_fault()) &&
        has_concurrent_difference_)
      return;
    // The other version has shown it in another test, and its search of this one had gaps.
    if (!theirs.finished && faults_[other_than(side)].contains(behaviour)) continue;
    // One finding is enough for a test. But a fault that the user has accepted must not hide the next.
    const std::string id = take({side, behaviour, ours.seen.at(behaviour), {}}, theirs);
    if (has_enough() || std::ranges::count(reporter_.report().findings, id, &Finding::id) > 0) return;
  }
}

// Returns the id of its finding; nothing if it did not stand.
std::string Comparison::take(Difference difference, const Behaviours& theirs) {
  const Version side = difference.side;
  ClassUnderTest& subject = versions_[side];
  const Behaviour behaviour = difference.behaviour;
  const bool is_placed = behaviour.sort != Sort::Results && !behaviour.detail.empty();
  const std::string signature =
      concat(name_of(side), static_cast<int>(behaviour.sort), is_placed ? behaviour.detail : "");
  const uint64_t count = difference.symptom.outcome.count;
  const auto methods = [&] {
    return behaviour.sort == Sort::Race ? Methods()
                                        : concurrent_methods(subject.model(), difference.symptom.scenario);
  };
  if (const std::optional<std::string> id = known_id(signature, methods(), count)) return *id;
  // One missing lock makes many pairs of instructions race, and all have one culprit.
  std::string id;
  follow_up(versions_.budget(), Stage::Shrinking, [&] {
    if (is_placed)
      id = id_of(as_difference(blame(subject, subject.explorer().spare_worker(), difference.symptom), side));
  });
  if (id.empty() || !count_towards(id, count)) {
    difference.theirs = theirs;
    std::optional<Difference> small = shrink_difference(versions_, difference);
    if (!small) return "";
    difference = std::move(*small);
    if (const std::optional<std::string> known = known_id(signature, methods(), count)) return *known;
    std::optional<Finding> finding = confirm_difference(versions_, difference);
    if (!finding) return "";
    id = finding->id;
    has_concurrent_difference_ = true;
    show(std::move(*finding));
  }
  known_[signature].push_back({methods(), id});
  return id;
}

// There is a finding, and no time or wish for more.
bool Comparison::has_enough() const {
  return reporter_.should_stop() && !reporter_.report().findings.empty();
}

// Of the finding that accounts for a test with these methods.
std::optional<std::string> Comparison::known_id(const std::string& signature,
                                                const std::vector<std::string>& methods, uint64_t count) {
  const auto alike = known_.find(signature);
  if (alike == known_.end()) return std::nullopt;
  const auto known = std::ranges::find_if(
      alike->second, [&](const Known& one) { return std::ranges::includes(methods, one.methods); });
  if (known == alike->second.end()) return std::nullopt;
  count_towards(known->id, count);
  return known->id;
}

// False if the Reporter has no such finding.
bool Comparison::count_towards(const std::string& id, uint64_t count) {
  Finding sketch;
  sketch.kind = FindingKind::Difference;
  sketch.id = id;
  sketch.count = std::max<uint64_t>(count, 1);
  return !reporter_.is_new(sketch);
}

void Comparison::show(Finding finding) {
  finding.found_in = concat("test ", versions_[Version::New].explorer().budget().stats().tests);
  const Change change = change_of(finding);
  const bool is_allowed =
      finding.kind == FindingKind::SequentialDifference ? options_.allow_changes : options_.allow_fixes;
  if (change == Change::Fix && options_.allow_fixes) {
    reporter_.add_other(std::move(finding), "fixed in the new version");
  } else if (change == Change::Other && is_allowed) {
    reporter_.add_other(std::move(finding), "a change, but no new fault");
  } else {
    reporter_.add(std::move(finding));
  }
}

void Comparison::drop_differing_observers(Version version, Scenario& scenario) const {
  const ClassModel& model = versions_[version].model();
  std::erase_if(scenario.suffix, [&](const Step& call) {
    const Operation& operation = model.operations[call.operation];
    const bool is_lacking =
        operation.kind == OperationKind::Member && !versions_.counterparts(version)[call.operation];
    return is_lacking || differing_.contains(operation.signature);
  });
}

void Comparison::observe_state(Version version, Scenario& scenario) const {
  const ClassUnderTest& subject = versions_[version];
  const Supply supply(subject.model(), scenario);
  std::vector<Step> looks;
  for (const uint32_t member : subject.model().of_kind(OperationKind::PrivateMember)) {
    const Operation& operation = subject.model().operations[member];
    if (!versions_.counterparts(version)[member] || differing_state_.contains(operation.signature)) continue;
    subject.contract().note(Rule::State, member);
    if (operation.receiver == kNoResource) looks.push_back({member});
    for (const StepId object : supply.usable(operation.receiver)) looks.push_back({member, object});
  }
  // Before the observations that take the state apart.
  for (Step& look : looks) insert_step(subject.model(), scenario, {Position::kSuffix, 0}, std::move(look));
}

void Comparison::drop_differing_state(Version version, Scenario& scenario) const {
  std::erase_if(scenario.suffix, [&](const Step& call) {
    return differing_state_.contains(versions_[version].model().operations[call.operation].signature);
  });
}

// A member that serial calls leave different has changed its meaning, which is no fault.
bool Comparison::learns_differing_state(const ComparedTest& test) {
  const std::optional<SequentialDifference> difference =
      first_difference(serial_runs_of(test), versions_.rules_of(Version::New, test.scenarios[Version::New]),
                       PrivateState::Compared);
  if (difference) differing_state_.insert(signature_at(test, *difference));
  return difference.has_value();
}

void Comparison::finish() {
  old_results_.save();
  const auto count = [&](const char* name) { return with_commas(static_cast<uint64_t>(counts_[name])); };
  Report& report = reporter_.report();
  report.scope.notes.push_back(concat("Tests whose schedules were compared: ", count("behavioural_checks"),
                                      ". Filtered out: ", count("filtered_seen"),
                                      " with traces seen before, ", count("filtered_not_impacted"),
                                      " with no impacted access, ", count("filtered_no_conflict"),
                                      " with no conflict."));
  if (counts_["differ_sequentially"] + counts_["fail_sequentially"] > 0) {
    report.scope.notes.push_back(
        concat("Left out for what their calls do one after another: ", count("differ_sequentially"),
               " that differ, ", count("fail_sequentially"), " that fail in both versions."));
  }
  if (!differing_state_.empty()) {
    report.scope.notes.push_back(
        concat("Members that were not compared, since calls one after another leave them different: ",
               join({differing_state_.begin(), differing_state_.end()}, ", "), "."));
  }
  for (const auto& [name, value] : counts_) report.counters[name] = value;
}

}  // namespace heddle
