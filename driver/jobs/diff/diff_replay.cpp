#include "jobs/diff/diff_replay.h"

#include <utility>

#include "jobs/diff/comparison.h"
#include "jobs/diff/difference.h"
#include "jobs/diff/recipes.h"
#include "scenario/storage.h"
#include "support/error.h"
#include "support/files.h"

namespace heddle {
namespace {

class DiffReplay final : public Replayable {
 public:
  DiffReplay(Schedule schedule, Version side, Versions versions)
      : schedule_(std::move(schedule)),
        side_(side),
        versions_(std::move(versions)),
        scenario_(load_scenario(versions_[side].model(), schedule_.scenario)) {
    convert_places(schedule_, versions_[side].sites());
  }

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

Origins stored_origins(const Schedule& schedule) {
  const auto path_or = [&](const std::string& name, const std::string& otherwise) {
    return schedule.paths.contains(name) ? schedule.paths.at(name) : otherwise;
  };
  Origins origins = {{}, path_or("database", "")};
  for (const Version version : kVersions) {
    const std::string name = name_of(version);
    const std::string& folder = schedule.paths.at(name);
    const std::string working = path_or("working", folder);
    origins.checkouts[version] = {folder, path_or(name + "_root", folder), working,
                                  path_or(name + "_working_root", working)};
    origins.headers[version] = path_or(name + "_header", "");
  }
  return origins;
}

}  // namespace

void store_origins(const Origins& origins, Schedule& schedule) {
  for (const Version version : kVersions) {
    const Checkout& checkout = origins.checkouts[version];
    const std::string name = name_of(version);
    schedule.paths[name] = checkout.folder;
    if (checkout.root != checkout.folder) schedule.paths[name + "_root"] = checkout.root;
    if (!origins.headers[version].empty()) schedule.paths[name + "_header"] = origins.headers[version];
    if (origins.database.empty()) continue;
    schedule.paths["working"] = checkout.working_folder;
    schedule.paths[name + "_working_root"] = checkout.working_root;
    schedule.paths["database"] = absolute_path(origins.database);
  }
  // Each version's own is made from it again.
  if (schedule.recipe) schedule.recipe->options.build_dir = origins.database;
}

std::unique_ptr<Replayable> open_diff_replay(const Schedule& schedule, const SearchOptions& options,
                                             Budget& budget) {
  if (!schedule.recipe || !schedule.details.contains("side") || !schedule.paths.contains("old") ||
      !schedule.paths.contains("new")) {
    throw Error("the schedule of a difference must name a class, a side, and the paths of both versions");
  }
  const Version side = schedule.details.at("side") == "old" ? Version::Old : Version::New;
  const Origins origins = stored_origins(schedule);
  const Both<Checkout>& checkouts = origins.checkouts;
  Both<ClassRecipe> recipes;
  for (const Version version : kVersions) {
    recipes[version] = move_recipe(*schedule.recipe, checkouts[side].root, checkouts[version].root);
    if (!origins.headers[version].empty()) recipes[version].header = origins.headers[version];
    if (!origins.database.empty())
      recipes[version].options.build_dir = database_in(checkouts, version, origins.database);
  }
  return std::make_unique<DiffReplay>(schedule, side, Versions(recipes, origins, options, budget));
}

}  // namespace heddle
