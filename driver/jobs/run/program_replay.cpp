#include "jobs/run/program_replay.h"

#include "jobs/run/endless.h"
#include "jobs/run/program_search.h"
#include "report/describe.h"
#include "support/error.h"

namespace heddle {
namespace {

class ProgramReplay : public Replayable {
 public:
  ProgramReplay(const Schedule& schedule, const Program& program, SearchOptions options, Budget& budget)
      : replay_(replay_of(schedule)),
        kind_(schedule.kind),
        options_(std::move(options)),
        explorer_(program, options_, budget) {}

  Explorer& explorer() override { return explorer_; }
  Request request() override { return replay_; }

  std::vector<Finding> judge(const ExecutionPtr& execution) override {
    std::vector<Finding> findings;
    for (const Race& race : execution->races) findings.push_back(describe_race(execution, race));
    if (std::optional<Finding> failure = judge_ending(execution)) findings.push_back(std::move(*failure));
    for (Finding& finding : findings) finding.schedule.program = explorer_.program();
    return findings;
  }

  void search(Reporter& reporter) override {
    ProgramSearch search(explorer_, options_, reporter);
    search.plan().points = replay_.plan.points;
    search.run();
  }

 private:
  std::optional<Finding> judge_ending(const ExecutionPtr& execution) {
    const Outcome& outcome = execution->outcome;
    if (outcome.ending == Ending::Uncontrolled) throw Error("cannot test the program: " + outcome.message);
    if (outcome.limit == Limit::Events && kind_ == FindingKind::Livelock &&
        passed_event_limit(run_to_limit(explorer_, execution->request, events_to_be_endless(*execution)))) {
      return describe_endless(execution);
    }
    const std::optional<FindingKind> kind = kind_of(outcome);
    if (!kind || (is_watchdog(outcome) && kind != kind_ && !options_.watchdogs)) return std::nullopt;
    if (outcome.ending == Ending::Livelock && !stays_stuck(explorer_, execution->request))
      return std::nullopt;
    return describe_failure(execution);
  }

  Request replay_;
  FindingKind kind_;
  SearchOptions options_;
  Explorer explorer_;
};

}  // namespace

std::unique_ptr<Replayable> open_program_replay(const Schedule& schedule, const SearchOptions& options,
                                                Budget& budget) {
  if (!schedule.program) throw Error("the schedule names no program");
  return std::make_unique<ProgramReplay>(schedule, *schedule.program, options, budget);
}

}  // namespace heddle
