#include "jobs/minimize/minimize.h"

#include <algorithm>
#include <utility>

#include "classes/confirm.h"
#include "classes/fired_rules.h"
#include "classes/lift/past_steps.h"
#include "explore/follow_up.h"
#include "jobs/minimize/reduce_schedule.h"
#include "jobs/minimize/reduce_test.h"
#include "jobs/replay/replay.h"
#include "report/event_names.h"
#include "report/outputs.h"
#include "scenario/loops.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

// A test with more calls is no result, unless every one of them is needed.
constexpr size_t kMostReadableCalls = 50;

std::string listed(const std::set<std::string>& names) { return join({names.begin(), names.end()}, ", "); }

std::string size_text(const ClassModel& model, const Scenario& scenario) {
  return concat(counted(scenario.threads.size(), "thread"), " and ",
                counted(count_calls(model, scenario), "call"));
}

class MinimizeJob {
 public:
  MinimizeJob(const MinimizeOptions& options, const Settings& settings)
      : options_(options),
        settings_(settings),
        budget_(settings.search),
        reporter_("minimize", settings.search, budget_) {}

  int run() {
    reporter_.conduct([&] {
      open_schedule();
      delivered_ = options_.class_name.empty() ? reduce_schedule() : reduce_test();
    });
    return delivered_ ? kExitClean : kExitFinding;
  }

 private:
  void open_schedule() {
    const bool has_class = !options_.class_name.empty();
    if (options_.header.empty() == has_class)
      throw Error("HEADER and --class go together: give both, or neither");
    ReplayOptions replay;
    replay.schedule = options_.schedule;
    replay.program = options_.program;
    if (!has_class) replay.rest = settings_.rest;
    const Schedule schedule = load_schedule(replay);
    if (has_class && !schedule.program) {
      throw Error(concat(options_.schedule, " is a generated test already; leave out HEADER and --class"));
    }
    reporter_.report().scope.subject = has_class          ? options_.class_name
                                       : schedule.program ? display_path(schedule.program->path)
                                                          : schedule.recipe->class_name;
    test_ = open_replay(schedule, settings_.search, budget_);
    std::vector<Finding> findings = test_->judge(test_->explorer().trace(test_->request()));
    auto finding = std::ranges::find(findings, schedule.id, &Finding::id);
    // The id may be from another version, of the code or of Heddle.
    if (finding == findings.end()) finding = std::ranges::find(findings, schedule.kind, &Finding::kind);
    if (finding == findings.end()) {
      throw Error(concat(options_.schedule, " no longer shows its ", name_of(schedule.kind),
                         "; `heddle replay` says why, and searches the test again"));
    }
    original_ = std::move(*finding);
  }

  void note(const std::string& sentence) { reporter_.report().scope.notes.push_back(sentence); }

  void note_if_cut_short(bool is_minimal) {
    reporter_.report().details["minimal"] = is_minimal;
    if (is_minimal) return;
    note(concat("This is the smallest so far", interrupted() ? "." : "; a longer --time may shrink it."));
  }

  // Beside the original, which has the same id.
  void save_reduced_schedule(Finding& finding) const {
    Schedule& schedule = finding.schedule;
    schedule.kind = finding.kind;
    schedule.id = finding.id;
    schedule.plan = finding.execution->request.plan;
    finding.schedule_path = save_schedule(schedule, settings_.search.out, finding.id + "-minimal");
  }

  bool reduce_schedule() {
    reporter_.set_activity("reducing the schedule");
    ScheduleReducer reducer(*test_, original_);
    follow_up(budget_, Stage::Shrinking, [&] { reducer.run(); });
    const bool finished = !budget_.exhausted();
    std::optional<Finding> reduced;
    follow_up(budget_, Stage::Confirming,
              [&] { reduced = find_in_replay(*test_, reducer.best(), original_.id); });
    if (reduced && reduced->preemptions > original_.preemptions) reduced.reset();
    Finding finding = reduced ? *reduced : original_;
    note(concat("Reduced from ", counted(original_.preemptions, "preemption"), " to ", finding.preemptions,
                '.'));
    const std::optional<Items>& threads = reducer.threads_that_matter();
    if (reduced && threads && !threads->empty() && threads->size() < finding.threads) {
      std::vector<std::string> names;
      const EventNames event_names(*finding.execution);
      for (const uint32_t thread : *threads)
        names.push_back(event_names.thread(static_cast<ThreadId>(thread)));
      note(concat("Of ", counted(finding.threads, "thread"), ", only these take turns: ", join(names, ", "),
                  ". The others run when none of them can, if at all."));
      finding.details["threads_that_matter"] = names;
    }
    reporter_.report().counters["original_preemptions"] = int64_t{original_.preemptions};
    note_if_cut_short(finished);
    save_reduced_schedule(finding);
    reporter_.add(std::move(finding));
    return true;
  }

  LiftedTest lift_calls(ClassUnderTest& subject) {
    const Request& replay = original_.execution->request;
    // The calls before the first thread starts are recorded only for a worker's first request.
    Worker fresh(test_->explorer().program(), &budget_);
    LiftedTest lifted =
        lift(subject, trace_steps(fresh, replay), *original_.execution->sites, replay.plan.points);
    subject.learn_points(lifted.points);
    const Scenario& scenario = lifted.draft.scenario;
    Report& report = reporter_.report();
    report.counters["original_threads"] = static_cast<int64_t>(scenario.threads.size());
    report.counters["original_calls"] = static_cast<int64_t>(count_calls(subject.model(), scenario));
    report.details["generated_arguments"] = std::vector(lifted.generated.begin(), lifted.generated.end());
    if (!lifted.generated.empty()) {
      note(concat("These arguments could not be captured, so generated values stand in: ",
                  listed(lifted.generated), '.'));
    }
    if (!lifted.left_out.empty()) {
      note(concat("Calls of these methods were left out, since no generated test makes them: ",
                  listed(lifted.left_out), '.'));
    }
    if (!lifted.unmatched.empty()) {
      note(concat("Some calls of these methods were left out, since no recorded call returned their handle: ",
                  listed(lifted.unmatched), '.'));
    }
    return lifted;
  }

  bool reduce_test() {
    reporter_.set_activity(concat("compiling ", options_.class_name));
    ClassUnderTest subject({options_.header, options_.sources, options_.class_name, settings_.rest,
                            settings_.class_options(options_.class_name)},
                           settings_.search, budget_);
    for (const std::string& warning : subject.warnings()) reporter_.warn(warning);
    const LiftedTest lifted = lift_calls(subject);
    reporter_.set_activity(concat("reducing ", size_text(subject.model(), lifted.draft.scenario)));
    const OriginalFailure original(subject, original_);
    Trials trials(subject, options_.steering, lifted.owns_threads);
    TestReducer reducer(subject, lifted, original, trials);
    follow_up(budget_, Stage::Shrinking, [&] { reducer.run(); });
    add_fired_rules(subject, "", reporter_.report().scope);
    reporter_.report().counters["failing_tests"] = static_cast<int64_t>(trials.successes());
    reporter_.report().counters["failing_at_once"] = static_cast<int64_t>(trials.at_once());

    const std::optional<Symptom> symptom = reducer.best();
    std::optional<Finding> finding =
        symptom ? confirm_symptom(subject, subject.explorer().worker(), *symptom) : std::nullopt;
    if (!symptom || !finding) {
      note(concat(
          "No test made of the program's calls on ", options_.class_name,
          " showed the failure. It may take longer, or lie outside the class; without HEADER and --class, "
          "the program's own schedule is reduced."));
      return false;
    }
    note(concat("Reduced from ", size_text(subject.model(), lifted.draft.scenario), " to ",
                size_text(subject.model(), symptom->scenario), '.'));
    if (!original.lies_in_class()) {
      note(
          "The program failed in its own code, so the test checks that results match those of a serial "
          "order.");
    } else if (reducer.is_substitute()) {
      note(concat("The ", name_of(original_.kind),
                  " itself did not recur, but the same calls give wrong results."));
    }
    // Delta debugging also comes to rest in a test that is too large for its candidates to be searched.
    const bool is_large = count_written_calls(subject.model(), symptom->scenario) > kMostReadableCalls;
    const bool is_minimal = reducer.is_minimal() && (!is_large || is_easily_judged(symptom->scenario, false));
    note_if_cut_short(is_minimal);
    const bool is_done = is_minimal || count_calls(subject.model(), symptom->scenario) <= kMostReadableCalls;
    reporter_.report().details["minimized"] = is_done;
    if (!is_done)
      note(concat("With more than ", kMostReadableCalls, " calls, it does not count as minimized."));
    reporter_.add(std::move(*finding));
    return is_done;
  }

  const MinimizeOptions& options_;
  const Settings& settings_;
  Budget budget_;
  Reporter reporter_;
  std::unique_ptr<Replayable> test_;
  Finding original_;
  bool delivered_ = false;
};

}  // namespace

int minimize(const MinimizeOptions& options, const Settings& settings) {
  return MinimizeJob(options, settings).run();
}

}  // namespace heddle
