#include "jobs/check/check.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "classes/scenario_search.h"
#include "classes/test_rounds.h"
#include "classes/triage.h"
#include "jobs/check/coverage.h"
#include "jobs/check/evidence.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

class ClassCheck {
 public:
  // The search ends once the fraction `until` of the budget is spent.
  ClassCheck(ClassUnderTest& subject, Guidance guidance, Reporter& reporter, double until)
      : subject_(subject),
        reporter_(reporter),
        budget_(subject.explorer().budget()),
        until_(until),
        generator_(subject, guidance),
        rounds_(subject, generator_),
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
  void search_generated() {
    while (!rounds_.is_barren() && !reporter_.should_stop() && budget_.fraction_spent() < until_)
      rounds_.run(std::bind_front(&ClassCheck::merge, this));
  }

  void merge(const Scenario& scenario, const Examination& result, const std::vector<Symptom>& symptoms) {
    coverage_.add(scenario, result);
    evidence_.add(scenario, result);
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
      const double until = spent + ((until_ - spent) / static_cast<double>(scenarios.size() - index));
      budget_.count_tests();
      coverage_.add(scenarios[index]);
      exhaustive &= search_scenario(subject_, scenarios[index], triage_, reporter_, until);
    }
    reporter_.report().exhaustive = exhaustive;
  }

  void summarise(const std::string& prefix) {
    Scope& scope = reporter_.report().scope;
    coverage_.summarise(generator_, prefix, scope);
    rounds_.add_notes(scope);
  }

  ClassUnderTest& subject_;
  Reporter& reporter_;
  Budget& budget_;
  double until_;
  Generator generator_;
  TestRounds rounds_;
  Coverage coverage_;
  Evidence evidence_;
  Triage triage_;
  bool warned_of_invariant_ = false;
};

class CheckJob {
 public:
  CheckJob(const CheckOptions& options, const Settings& settings)
      : options_(options),
        settings_(settings),
        budget_(settings.search),
        reporter_("check", settings.search, budget_) {}

  int run() {
    return reporter_.conduct([&] {
      const std::vector<std::string> names =
          options_.class_name.empty() ? synchronising_classes() : std::vector{options_.class_name};
      reporter_.report().scope.subject = join(names, ", ");
      names.size() == 1 ? check_class(names.front(), "", 1) : check_classes(names);
    });
  }

 private:
  ClassRecipe recipe_for(const std::string& name) const {
    return {options_.header, options_.sources, name, settings_.rest, settings_.class_options(name)};
  }

  std::vector<std::string> synchronising_classes() {
    const Budget::Building building(budget_);
    std::vector<std::string> names;
    std::vector<std::string> others;
    std::string module;
    for (const ClassSummary& summary : list_classes(subject_of(recipe_for("")))) {
      if (summary.is_module) {
        module = summary.name;
      } else if (!summary.is_included) {
        (summary.synchronises ? names : others).push_back(summary.name);
      }
    }
    if (!names.empty()) return names;
    if (others.empty() && !module.empty()) return {module};
    throw Error(concat("no class in ", options_.header, " holds a mutex or an atomic; name one with --class",
                       others.empty() ? "" : ": ", join(others, ", "),
                       module.empty() ? "" : concat("; or ", module, " for its free functions")));
  }

  void check_class(const std::string& name, const std::string& prefix, double until) {
    reporter_.set_activity(concat("compiling ", name));
    ClassUnderTest subject(recipe_for(name), settings_.search, budget_);
    for (const std::string& warning : subject.warnings()) reporter_.warn(warning);
    reporter_.set_activity(name);
    ClassCheck(subject, options_.guidance, reporter_, until).run(prefix);
  }

  // Each gets an equal share of what is left. One that cannot be tested does not keep the others from it.
  void check_classes(const std::vector<std::string>& names) {
    std::vector<std::string> untested;
    for (size_t index = 0; index < names.size(); ++index) {
      const double spent = budget_.fraction_spent();
      try {
        if (reporter_.should_stop()) throw Error("the search ended before its turn");
        check_class(names[index],
                    names[index] + "::", spent + ((1 - spent) / static_cast<double>(names.size() - index)));
      } catch (const Error& error) {
        untested.push_back(names[index]);
        reporter_.warn(concat(names[index], " was not tested: ", error.what()));
        reporter_.report().scope.skipped.push_back(
            {names[index], std::string(lines_of(error.what()).front())});
      }
    }
    reporter_.report().exhaustive = false;
    if (untested.empty() || !reporter_.report().findings.empty()) return;
    if (untested == names) throw Error(concat("no class in ", options_.header, " could be tested"));
    throw Error(
        concat("not tested: ", some_of(untested), ". Check only the others by naming each with --class"));
  }

  const CheckOptions& options_;
  const Settings& settings_;
  Budget budget_;
  Reporter reporter_;
};

}  // namespace

int check(const CheckOptions& options, const Settings& settings) { return CheckJob(options, settings).run(); }

}  // namespace heddle
