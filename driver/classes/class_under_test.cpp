#include "classes/class_under_test.h"

#include <algorithm>
#include <utility>

#include "classes/protocol.h"

namespace heddle {
namespace {

constexpr uint32_t kSearchIdleLimit = 100;
constexpr uint64_t kSearchEventLimit = 500'000;
constexpr uint64_t kSearchMemoryLimit = uint64_t{128} << 20;
constexpr uint32_t kLimitStep = 10;
constexpr uint32_t kHighestLimitScale = 100;

Harness build_within(const ClassRecipe& recipe, Budget& budget) {
  const Budget::Building building(budget);
  return build_harness(subject_of(recipe));
}

}  // namespace

Subject subject_of(const ClassRecipe& recipe) {
  const ClassOptions& options = recipe.options;
  Subject subject;
  subject.header = recipe.header;
  subject.sources = recipe.sources;
  subject.class_name = recipe.class_name;
  subject.flags = recipe.clang_flags;
  subject.build_directory = options.build_dir;
  subject.constructs = options.construct;
  subject.methods = options.methods;
  subject.excludes = options.exclude;
  subject.no_rules = options.no_rules;
  subject.invariant = options.invariant;
  subject.reference_class = options.reference;
  subject.includes = options.includes;
  subject.reads_private_members = options.reads_private_members;
  subject.instantiates_as_project = options.instantiates_as_project;
  for (const ArgumentExpression& argument : options.arguments) {
    auto known = std::ranges::find(subject.arguments, argument.target, &ArgumentExpressions::target);
    if (known == subject.arguments.end()) known = subject.arguments.insert(known, {argument.target, {}});
    known->expressions.push_back(argument.expression);
  }
  return subject;
}

ClassUnderTest::ClassUnderTest(ClassRecipe recipe, const SearchOptions& options, Budget& budget)
    : recipe_(std::move(recipe)),
      options_(options),
      harness_(build_within(recipe_, budget)),
      contract_(harness_.model, recipe_.options),
      explorer_({.path = harness_.program, .is_confined = true, .allowed_folders = options.allowed_folders},
                options, budget) {
  if (chose_arguments(recipe_.class_name, model())) recipe_.class_name = model().name;
  Plan roomy = plan(0);
  roomy.event_limit *= kLimitStep;
  roomy.memory_limit = std::min(explorer_.plan(0).memory_limit, kSearchMemoryLimit * kLimitStep);
  const Runner runner = [&](const Request& request) { return explorer_.worker().run_uncharged(request); };
  // The protocol helps to read the examples, and they may be the only way to an object to learn it from.
  const bool had_object = learn_protocol(harness_.model, recipe_.options, roomy, runner);
  examples_ = learn_examples(*this);
  if (!had_object && !examples_.constructors.empty())
    learn_protocol(harness_.model, recipe_.options, roomy, runner, examples_.constructors.front());
}

Plan ClassUnderTest::plan(uint64_t index) const {
  Plan plan = explorer_.plan(index);
  plan.points = points_;
  plan.stop_at_failure = false;
  plan.idle_limit = kSearchIdleLimit * limit_scale_;
  plan.event_limit = std::max(kSearchEventLimit * limit_scale_, least_event_limit_);
  plan.call_limit = std::max(plan.call_limit, least_event_limit_ / 2);
  plan.memory_limit = std::min(plan.memory_limit, kSearchMemoryLimit * limit_scale_);
  plan.stall_seconds = std::min(plan.stall_seconds, limit_scale_);
  plan.obstruction_free = recipe_.options.obstruction_free;
  return plan;
}

bool ClassUnderTest::raise_limits() {
  if (limit_scale_ >= kHighestLimitScale) return false;
  limit_scale_ *= kLimitStep;
  return true;
}

}  // namespace heddle
