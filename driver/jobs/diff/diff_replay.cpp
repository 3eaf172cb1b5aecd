#include "jobs/diff/diff_replay.h"

#include <utility>

#include "jobs/diff/checkout.h"
#include "jobs/diff/comparison.h"
#include "jobs/diff/difference.h"
#include "scenario/text.h"
#include "support/error.h"

namespace heddle {
namespace {

class DiffReplay final : public Replayable {
 public:
  DiffReplay(Schedule schedule, Version side, Versions versions)
      : schedule_(std::move(schedule)),
        side_(side),
        versions_(std::move(versions)),
        scenario_(load_scenario(versions_[side].model(), schedule_.scenario)) {}

  Explorer& explorer() override { return versions_[side_].explorer(); }

  Request request() override {
    Request request = replay_of(schedule_);
    request.scenario = encode(versions_[side_].model(), scenario_);
    return request;
  }

  std::vector<Finding> judge(const ExecutionPtr& execution) override {
    std::optional<Finding> finding =
        schedule_.kind == FindingKind::SequentialDifference
            ? confirm_sequential_difference(versions_, scenario_)
            : confirm_difference(versions_, side_, scenario_, execution->request);
    if (!finding) return {};
    return {std::move(*finding)};
  }

  void search(Reporter& reporter) override {
    const std::optional<Both<Scenario>> both = versions_.for_both(side_, scenario_);
    if (!both) throw Error("one of the versions no longer has the methods of this test");
    reporter.report().exhaustive =
        Comparison(versions_, {.filter = false}, reporter).compare_to_the_end({*both});
  }

 private:
  Schedule schedule_;
  Version side_;
  Versions versions_;
  Scenario scenario_;
};

}  // namespace

std::unique_ptr<Replayable> open_diff_replay(const Schedule& schedule, const SearchOptions& options,
                                             Budget& budget) {
  if (!schedule.recipe || !schedule.details.contains("side") || !schedule.paths.contains("old") ||
      !schedule.paths.contains("new")) {
    throw Error("the schedule of a difference must name a class, a side, and the paths of both versions");
  }
  const Version side = schedule.details.at("side") == "old" ? Version::Old : Version::New;
  const Both<std::string> folders = {{schedule.paths.at("old"), schedule.paths.at("new")}};
  Both<ClassRecipe> recipes;
  recipes[side] = *schedule.recipe;
  recipes[other_than(side)] = move_recipe(*schedule.recipe, folders[side], folders[other_than(side)]);
  return std::make_unique<DiffReplay>(schedule, side, Versions(recipes, folders, options, budget));
}

}  // namespace heddle
