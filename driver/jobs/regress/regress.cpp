#include "jobs/regress/regress.h"

#include "jobs/regress/atomicity.h"
#include "jobs/regress/build_comparison.h"
#include "jobs/regress/programs.h"
#include "jobs/run/program_replay.h"
#include "support/files.h"

namespace heddle {
namespace {

class AtomicityReplay final : public Replayable {
 public:
  AtomicityReplay(const Schedule& schedule, const SearchOptions& options, Budget& budget)
      : schedule_(schedule), program_(open_program_replay(schedule, options, budget)) {}

  Explorer& explorer() override { return program_->explorer(); }
  Request request() override { return program_->request(); }
  void search(Reporter& reporter) override { program_->search(reporter); }

  std::vector<Finding> judge(const ExecutionPtr& execution) override {
    std::vector<Finding> findings = program_->judge(execution);
    if (std::optional<Finding> finding = describe_violation(execution, schedule_)) {
      finding->schedule.program = explorer().program();
      findings.push_back(std::move(*finding));
    }
    return findings;
  }

 private:
  Schedule schedule_;
  std::unique_ptr<Replayable> program_;
};

}  // namespace

int regress(const Program& older, const Program& newer, const RegressOptions& regress,
            const SearchOptions& options) {
  Budget budget(options);
  Reporter reporter("regress", options, budget);
  reporter.report().scope.subject = display_path(newer.path);
  return reporter.conduct([&] {
    Budget old_budget(options);
    Explorer old_explorer(older, options, old_budget);
    Explorer new_explorer(newer, options, budget);
    std::optional<Budget::Building> matching(budget);
    if (are_identical(older, newer)) {
      reporter.say("heddle: the two builds are identical, so there is nothing to search");
      return;
    }
    BuildComparison comparison(old_explorer, new_explorer, regress, options, reporter);
    matching.reset();
    budget.count_tests();
    comparison.run();
  });
}

std::unique_ptr<Replayable> open_atomicity_replay(const Schedule& schedule, const SearchOptions& options,
                                                  Budget& budget) {
  return std::make_unique<AtomicityReplay>(schedule, options, budget);
}

}  // namespace heddle
