#include "jobs/replay/class_replay.h"

#include <utility>

#include "classes/confirm.h"
#include "classes/scenario_search.h"
#include "scenario/storage.h"
#include "support/error.h"

namespace heddle {
namespace {

class ClassReplay final : public Replayable {
 public:
  ClassReplay(const Schedule& schedule, const ClassRecipe& recipe, const SearchOptions& options,
              Budget& budget)
      : schedule_(schedule),
        subject_(recipe, options, budget),
        scenario_(load_scenario(subject_.model(), schedule.scenario)) {
    convert_places(schedule_, subject_.sites());
  }

  Explorer& explorer() override { return subject_.explorer(); }

  Request request() override {
    Request request = replay_of(schedule_);
    request.scenario = encode(subject_.model(), scenario_);
    return request;
  }

  std::vector<Finding> judge(const ExecutionPtr& execution) override {
    return findings_of(subject_, explorer().worker(), scenario_, execution);
  }

  void search(Reporter& reporter) override {
    subject_.learn_points(schedule_.plan.points);
    Triage triage(subject_, reporter);
    explorer().budget().count_tests();
    reporter.report().exhaustive = search_scenario(subject_, scenario_, triage, reporter);
  }

 private:
  Schedule schedule_;
  ClassUnderTest subject_;
  Scenario scenario_;
};

}  // namespace

std::unique_ptr<Replayable> open_class_replay(const Schedule& schedule, const SearchOptions& options,
                                              Budget& budget) {
  if (!schedule.recipe) throw Error("the schedule names no class");
  // It may have been found with --watchdogs.
  SearchOptions judging = options;
  judging.watchdogs |= schedule.kind == FindingKind::Assertion;
  return std::make_unique<ClassReplay>(schedule, *schedule.recipe, judging, budget);
}

}  // namespace heddle
