#include "jobs/diff/diff_search.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "classes/starting_scenario.h"
#include "scenario/text.h"

namespace heddle {
namespace {

constexpr size_t kMostRoundsWithoutTests = 1000;
constexpr size_t kTriesOfATest = 32;
constexpr uint64_t kExecutionsOfATest = 64;

bool was_judged(const Examination& examination) {
  return !examination.fails_serially &&
         std::ranges::any_of(examination.response.outcomes, [](const Outcome& outcome) {
           return outcome.ending != Ending::LimitReached && outcome.ending != Ending::Uncontrolled &&
                  !outcome.out_of_memory;
         });
}

}  // namespace

DiffSearch::DiffSearch(Versions& versions, ComparisonOptions options, Reporter& reporter)
    : versions_(versions),
      reporter_(reporter),
      comparison_(versions,
                  {options.filter && scenarios().empty(), options.allow_fixes, options.allow_changes,
                   options.notes_lines},
                  reporter),
      alone_(versions, reporter),
      coverage_(versions[Version::New]),
      random_(versions[Version::New].plan(0).seed) {
  if (options.notes_lines) threads_.emplace(versions[Version::New].sites());
  const ApiChange& change = versions.change();
  if (Operations focus = change.unmatched[Version::New]; !focus.empty()) {
    // An added method may be the only one to show what a changed one does.
    focus.insert(change.changed[Version::New].begin(), change.changed[Version::New].end());
    add_source(Version::New, focus, !std::ranges::all_of(focus, [&](uint32_t operation) {
                 return runs_in_threads(versions[Version::New], operation);
               }));
  }
  if (!change.affects_all && change.changed[Version::New].empty()) return;
  for (const Version version : {Version::New, Version::Old}) {
    Generator& generator = add_source(version, change.changed[version], change.affects_all);
    for (const uint32_t operation : change.unmatched[version])
      generator.leave_out(operation, concat("the ", name_of(other_than(version)), " version lacks it"));
  }
}

Generator& DiffSearch::add_source(Version version, const Operations& focus, bool affects_all) {
  auto generator = std::make_unique<Generator>(versions_[version], Guidance::Guided);
  if (!affects_all) generator->focus_on(focus);
  return *sources_.emplace_back(version, std::move(generator)).generator;
}

const std::vector<GivenScenario>& DiffSearch::scenarios() const {
  return versions_[Version::New].recipe().options.scenarios;
}

Tested DiffSearch::run() {
  try {
    scenarios().empty() ? search_generated() : search_given();
  } catch (const Stopped&) {
    // The counts so far are still worth having.
    reporter_.report().exhaustive = false;
  }
  const Generator& first = *sources_.front().generator;
  coverage_.summarise_methods(first, "", reporter_.report().scope);
  if (threads_) reporter_.report().scope.coverage = threads_->lines();
  comparison_.finish();
  alone_.finish();
  for (const uint32_t method : versions_[Version::New].model().methods()) {
    if (std::string objection = first.method_stats().objection(method); !objection.empty())
      tested_.objections[method] = std::move(objection);
  }
  for (const auto& [version, generator] : sources_) {
    for (SiteId site = 0; site < generator->covered().size(); ++site) {
      if (generator->covered()[site]) tested_.sites[version].insert(site);
    }
  }
  for (const auto& [method, objection] : tested_.objections) tested_.operations.erase(method);
  return std::move(tested_);
}

void DiffSearch::search_generated() {
  for (size_t turn = 0, barren = 0; barren < kMostRoundsWithoutTests && !reporter_.should_stop(); ++turn) {
    const Source& source = sources_[turn % sources_.size()];
    barren = run_round(source, source.generator->next_round()) ? 0 : barren + 1;
    // By then the generator has probed each method.
    if (std::has_single_bit(turn + 1) && turn >= sources_.size() && !reporter_.should_stop())
      run_round(sources_.front(), tests_of_uncalled());
  }
}

// The generator pairs calls that interfere, so it passes over a method that shares nothing.
std::vector<Test> DiffSearch::tests_of_uncalled() {
  const ClassUnderTest& subject = versions_[Version::New];
  const Generator& generator = *sources_.front().generator;
  const ValuePool values(subject.model());
  const std::vector<uint32_t> methods = subject.model().methods();
  std::vector<Test> tests;
  for (const uint32_t method : methods) {
    if (!versions_.change().includes(Version::New, method) || tested_.operations.contains(method) ||
        !runs_in_threads(subject, method) || !generator.method_stats().objection(method).empty())
      continue;
    // Beside itself, or else beside whatever the contract allows, after a call that may give it a handle.
    for (size_t tries = 0; tries < kTriesOfATest; ++tries) {
      const std::optional<Step> constructor = generator.tree().first_constructor();
      Scenario scenario =
          starting_scenario(subject.model(), constructor ? std::vector{*constructor} : std::vector<Step>());
      const auto add = [&](std::vector<Step>& part, uint32_t operation) {
        const Supply supply(subject.model(), {.prefix = scenario.prefix});
        if (std::optional<Step> call = values.random_step(operation, supply, random_))
          scenario.append(part, *call);
      };
      if (tries > 0) add(scenario.prefix, random_.pick(methods));
      add(scenario.threads.emplace_back(), method);
      add(scenario.threads.emplace_back(), tries == 0 ? method : random_.pick(methods));
      const auto is_usable = [&](const Step& one) {
        return generator.method_stats().objection(one.operation).empty();
      };
      if (!subject.contract().allows(scenario) ||
          !std::ranges::all_of(all_calls(subject.model(), scenario), is_usable))
        continue;
      Plan plan = subject.plan(random_.below(UINT32_MAX));
      plan.executions = kExecutionsOfATest;
      plan.coverage = true;
      tests.push_back({std::move(scenario), std::move(plan), true});
      break;
    }
  }
  return tests;
}

// False if it had no test.
bool DiffSearch::run_round(const Source& source, std::vector<Test> round) {
  const auto& [version, generator] = source;
  std::vector<Test> generated;
  std::vector<ComparedTest> tests;
  std::vector<Test> unmatched;
  for (Test& test : round) {
    comparison_.drop_differing_observers(version, test.scenario);
    Scenario observed = test.scenario;
    comparison_.observe_state(version, observed);
    if (std::optional<Both<Scenario>> both = versions_.for_both(version, observed)) {
      tests.push_back({std::move(*both), test.plan});
      // A behaviour that one version did not get to show would look like a difference.
      tests.back().plan.most_repeats = 0;
      generated.push_back(std::move(test));
    } else if (version == Version::New) {
      unmatched.push_back(std::move(test));
    }
  }
  comparison_.compare(tests);
  std::vector<Test> differing;
  for (size_t index = 0; index < tests.size(); ++index) {
    const ComparedTest& test = tests[index];
    const Behaviours& own = test.behaviours[version];
    generator->learn(generated[index], own.covered,
                     {own.executions, own.events, own.work + test.serial[version].work});
    for (const std::vector<Outcome>& outcomes : test.serial[version].outcomes)
      generator->learn_refusals(test.scenarios[version], outcomes);
    for (const Version side : kVersions)
      tested_.sites[side].insert(test.behaviours[side].covered.begin(), test.behaviours[side].covered.end());
    if (threads_) threads_->add_test(test.behaviours[Version::New].site_threads);
    if (test.compared) count_as_tested(test.scenarios[Version::New]);
    if (test.differs_serially && version == Version::New) differing.push_back(std::move(generated[index]));
  }
  check_alone(unmatched, *generator);
  // The user has accepted the difference, which must not hide a fault of the same method.
  if (reporter_.report().findings.empty()) check_alone(differing, *generator);
  return !tests.empty() || !unmatched.empty();
}

void DiffSearch::check_alone(std::vector<Test> tests, Generator& generator) {
  for (Test& test : tests) test.plan.thread_coverage = threads_.has_value();
  const std::vector<std::optional<Examination>> results = alone_.check(tests);
  for (size_t index = 0; index < tests.size(); ++index) {
    const std::optional<Examination>& result = results[index];
    if (!result) continue;
    const Response& response = result->response;
    generator.learn(tests[index], response.covered, {response.executions, response.events, result->work});
    generator.learn_refusals(tests[index].scenario, response.outcomes);
    if (threads_) threads_->add_test(response.site_threads);
    if (was_judged(*result)) count_as_tested(tests[index].scenario);
  }
}

void DiffSearch::search_given() {
  std::vector<Both<Scenario>> given;
  for (const GivenScenario& one : scenarios()) {
    Scenario scenario = sources_.front().generator->read_scenario(one);
    std::erase_if(scenario.suffix,
                  [&](const Step& call) { return !versions_.counterparts(Version::New)[call.operation]; });
    comparison_.observe_state(Version::New, scenario);
    std::optional<Both<Scenario>> both = versions_.for_both(Version::New, scenario);
    if (!both)
      throw Error(concat(one.origin, ": the test '", describe(versions_[Version::New].model(), scenario),
                         "' makes a call that the old version lacks"));
    count_as_tested(scenario);
    given.push_back(std::move(*both));
  }
  reporter_.report().exhaustive = comparison_.compare_to_the_end(given);
}

void DiffSearch::count_as_tested(const Scenario& scenario) {
  const ClassUnderTest& subject = versions_[Version::New];
  coverage_.add(scenario);
  for (const Step& call : all_calls(subject.model(), scenario)) {
    if (!runs_in_threads(subject, call.operation)) tested_.operations.insert(call.operation);
  }
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) tested_.operations.insert(call.operation);
  }
}

}  // namespace heddle
