#include "jobs/reproduce/sequential_failure.h"

#include "classes/confirm.h"
#include "report/describe.h"
#include "scenario/storage.h"
#include "scenario/test_source.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kSequentialDetail = "sequential";

Request lone_request(const ClassUnderTest& subject, const Scenario& scenario) {
  Request request = replay_of({subject.plan(0), encode(subject.model(), scenario), {}}, {});
  request.plan.disturb = false;
  return request;
}

std::optional<Finding> lone_finding(const ClassUnderTest& subject, const Scenario& scenario,
                                    const ExecutionPtr& execution) {
  const Methods methods = concurrent_methods(subject.model(), scenario);
  const size_t call = scenario.first_call_of(0);
  const std::vector<CallResult>& calls = execution->outcome.calls;
  Finding finding;
  if (call < calls.size() && calls[call].status == CallStatus::Threw) {
    finding = describe(FindingKind::Exception, calls[call].text, execution, methods);
    point_at_throw(finding, *execution, static_cast<uint32_t>(call));
    set_fault(finding, thrown_fault(calls[call].text, finding.stack, nullptr));
  } else if (kind_of(execution->outcome)) {
    finding = describe_failure(execution, methods);
  } else {
    return std::nullopt;
  }
  attach_scenario(finding, subject, scenario);
  finding.explanation.emplace_back(
      "This needs no concurrency: it fails like this whenever one thread makes these calls.");
  finding.details["needs_concurrency"] = false;
  finding.schedule.details[kSequentialDetail] = "true";
  TestDescription test;
  test.comment = concat(finding.id, ": ", finding.message, "\nIt needs no concurrency.");
  test.compare_results = false;
  test.uses_files = execution->used_private_folder;
  finding.test_source = test_source(subject.model(), scenario, test);
  return finding;
}

class SequentialReplay final : public Replayable {
 public:
  SequentialReplay(const Schedule& schedule, const ClassRecipe& recipe, const SearchOptions& options,
                   Budget& budget)
      : subject_(recipe, options, budget), scenario_(load_scenario(subject_.model(), schedule.scenario)) {}

  Explorer& explorer() override { return subject_.explorer(); }
  Request request() override { return lone_request(subject_, scenario_); }

  std::vector<Finding> judge(const ExecutionPtr& execution) override {
    std::optional<Finding> finding = lone_finding(subject_, scenario_, execution);
    return finding ? std::vector{std::move(*finding)} : std::vector<Finding>();
  }

  void search(Reporter& reporter) override {
    for (Finding& finding : judge(explorer().trace(request()))) reporter.add(std::move(finding));
  }

 private:
  ClassUnderTest subject_;
  Scenario scenario_;
};

}  // namespace

std::optional<Finding> confirm_sequential_failure(const ClassUnderTest& subject, const Scenario& scenario) {
  return lone_finding(subject, scenario, subject.explorer().trace(lone_request(subject, scenario)));
}

bool is_sequential_failure(const Schedule& schedule) { return schedule.details.contains(kSequentialDetail); }

std::unique_ptr<Replayable> open_sequential_replay(const Schedule& schedule, const SearchOptions& options,
                                                   Budget& budget) {
  if (!schedule.recipe) throw Error("the schedule names no class");
  return std::make_unique<SequentialReplay>(schedule, *schedule.recipe, options, budget);
}

}  // namespace heddle
