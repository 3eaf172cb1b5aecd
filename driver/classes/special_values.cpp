#include "classes/special_values.h"

#include <algorithm>
#include <set>

#include "classes/prefix_tree.h"
#include "classes/starting_scenario.h"
#include "scenario/values.h"

namespace heddle {
namespace {

// A test is of the argument only if its operand follows the argument from one of these to the other.
constexpr int64_t kMarkers[] = {8, 16};
constexpr uint64_t kLargestSpecialValue = 256;
constexpr size_t kMostMethodsTraced = 24;

using ConstantTests = std::set<std::pair<SiteId, uint64_t>>;

// What the constructor, or a first call of a method, compares `marker` with.
ConstantTests tests_of(const ClassUnderTest& subject, Worker& worker, const Step& constructor,
                       int64_t marker) {
  const ClassModel& model = subject.model();
  ConstantTests tests;
  const auto trace = [&](const Scenario& state, const Step& call) {
    const Probe made =
        probe(subject, worker, state, call, {.traces_constructor = true, .teardown = Teardown::LeftOut});
    for (const auto& [site, left, right] : made.footprint.comparisons) {
      if (left == static_cast<uint64_t>(marker) && right <= kLargestSpecialValue &&
          (subject.sites().site(site).flags & kSiteTestsConstant) != 0 &&
          subject.sites().frames(site).front().origin == Origin::User)
        tests.emplace(site, right);
    }
    return made.extends();
  };
  if (!trace({}, constructor)) return {};
  const Scenario state = starting_scenario(model, {constructor});
  const Supply supply(model, state);
  size_t traced = 0;
  for (const uint32_t method : model.methods()) {
    if (model.operations[method].receiver != kObject || ++traced > kMostMethodsTraced) continue;
    for (const Step& call : plain_steps(model, method, supply, state.prefix.front().id, 1))
      trace(state, call);
  }
  return tests;
}

}  // namespace

std::vector<Step> special_constructions(const ClassUnderTest& subject, Worker& worker,
                                        const Step& constructor) {
  const std::vector<Parameter>& parameters = subject.model().operations[constructor.operation].parameters;
  std::vector<Step> found;
  for (size_t index = 0; index < constructor.arguments.size(); ++index) {
    if (parameters[index].type.kind != TypeKind::Integer) continue;
    const auto with = [&](int64_t number) {
      Step changed = constructor;
      changed.arguments[index].number = number;
      return changed;
    };
    // The test of a limit on growth comes only once a table is full.
    if (index > 0 && parameters[index - 1].type.purpose == Purpose::Capacity &&
        subject.contract().rules().matches(Rule::NoLimit, parameters[index].name)) {
      subject.contract().note(Rule::NoLimit, constructor.operation);
      found.push_back(with(0));
    }
    const ConstantTests first = tests_of(subject, worker, with(kMarkers[0]), kMarkers[0]);
    if (first.empty()) continue;
    for (const auto& test : tests_of(subject, worker, with(kMarkers[1]), kMarkers[1])) {
      const Step special = with(static_cast<int64_t>(test.second));
      if (first.contains(test) && std::ranges::count(found, special) == 0) found.push_back(special);
    }
  }
  return found;
}

}  // namespace heddle
