#include "classes/steering.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace heddle {
namespace {

constexpr uint64_t kSteeredTraceLimit = 8'000;

void add_waypoints(const SiteTable& sites, const Footprint::Access& access, ThreadId thread, Plan& plan) {
  const auto place = static_cast<uint32_t>(sites.site(access.site).identity);
  plan.waypoints.insert(plan.waypoints.end(), access.pass, {place, thread, 0});
}

}  // namespace

Examination examine_steered(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                            Plan plan, const Aim& aim, Teardown teardown) {
  const SiteTable& sites = subject.sites();
  std::vector<SiteIdentity> points = plan.points;
  for (const Footprint::Access& access : {aim.read, aim.write}) {
    if (!access.is_atomic) add_points(plan.points, {sites.site(access.site).identity});
  }
  plan.strategy = StrategyKind::Guided;
  plan.executions = 1;
  plan.most_repeats = 0;
  plan.trace = plan.outline = plan.untraced_suffix = true;
  plan.untraced_calls = static_cast<uint32_t>(scenario.prefix.size());
  plan.trace_limit = kSteeredTraceLimit;

  Examination both;
  for (const bool is_write_first : {false, true}) {
    plan.waypoints.clear();
    add_waypoints(sites, aim.read, aim.first_thread, plan);
    add_waypoints(sites, aim.write, aim.first_thread + 1, plan);
    if (is_write_first) std::ranges::rotate(plan.waypoints, plan.waypoints.begin() + aim.read.pass);
    Examination one = examine(subject, worker, scenario, plan, teardown);
    // The two sites are worth a point in other tests only if they have raced.
    if (!one.response.races.empty()) add_points(points, one.points);
    one.orders = orders_in(std::exchange(one.response.trace, {}));
    one.work += both.work;
    llvm::append_range(one.orders, both.orders);
    llvm::append_range(one.response.covered, both.response.covered);
    if (!one.fails_serially) llvm::append_range(one.symptoms, both.symptoms);
    both = std::move(one);
    if (both.fails_serially) break;
  }
  both.points = std::move(points);
  return both;
}

}  // namespace heddle
