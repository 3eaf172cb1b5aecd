#include "classes/prefix_tree.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "classes/examine.h"
#include "classes/special_values.h"
#include "classes/starting_scenario.h"
#include "scenario/edit.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/remedy.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kProbeTraceLimit = 40'000;
constexpr size_t kPlainConstructorCalls = 8;
constexpr size_t kRandomConstructorCalls = 8;
constexpr size_t kMostConstructors = 12;
// A constructor that does this many times the work of the cheapest would slow every test that uses it.
constexpr uint64_t kCostlyConstructor = 4;
constexpr uint32_t kFewThreads = 2;
constexpr size_t kMostExampleConstructors = 4;
constexpr size_t kMostExampleRoots = 96;
constexpr size_t kExampleCallsOfARoot = 3;
constexpr size_t kMostStates = 500'000;

// The costs that order the states.
constexpr uint32_t kCostOfCall = 1;
constexpr uint32_t kCostOfMethod = 4;
constexpr uint32_t kCostOfLikeness = 5;
constexpr uint32_t kCostOfRevisit = 10;
constexpr uint32_t kCostOfSecondObject = 4;

std::string why_it_failed(const Probe& probe) {
  if (probe.result.status == CallStatus::Threw) return probe.result.text;
  if (probe.ending == Ending::Blocked)
    return has_ended(probe.result) ? "destroying it never returns" : "never returns";
  return probe.message.empty() ? "it gave no object, or its arguments could not be built" : probe.message;
}

// Most callers give a size at most, and leave the rest to the defaults.
std::vector<Step> plain_constructions(const ClassModel& model, uint32_t constructor) {
  const Operation& operation = model.operations[constructor];
  std::vector<Step> calls = plain_steps(model, constructor, {}, kNoStep, kPlainConstructorCalls);
  if (operation.parameters.size() < operation.required + 2 || calls.empty()) return calls;
  std::vector<Step> sized;
  for (Value& value : plain_values(operation.parameters[operation.required].type, kPlainConstructorCalls))
    sized.emplace_back(calls.front()).arguments.push_back(std::move(value));
  // The smallest object and the largest differ most.
  if (sized.size() > 2) std::swap(sized[1], sized.back());
  calls.insert(calls.begin() + 1, sized.begin(), sized.end());
  return calls;
}

std::vector<Step> constructor_calls(const ClassModel& model, const ValuePool& values, Random& random) {
  std::vector<std::vector<Step>> of_each;
  for (const uint32_t operation : model.constructors()) {
    std::vector<Step>& calls = of_each.emplace_back(plain_constructions(model, operation));
    for (size_t drawn = 0; drawn < kRandomConstructorCalls; ++drawn) {
      const std::optional<Step> call = values.random_step(operation, {}, random);
      if (call && std::ranges::find(calls, *call) == calls.end()) calls.push_back(*call);
    }
  }
  std::vector<Step> in_turn;
  for (size_t rank = 0; rank < (2 * kPlainConstructorCalls) + kRandomConstructorCalls; ++rank) {
    for (const std::vector<Step>& calls : of_each) {
      if (rank < calls.size()) in_turn.push_back(calls[rank]);
    }
  }
  return in_turn;
}

std::vector<Probe> try_constructors(ClassUnderTest& subject, const std::vector<Step>& calls) {
  const auto attempt = [&](size_t index, Worker& worker) { return probe(subject, worker, {}, calls[index]); };
  std::vector<Probe> tried;
  for (std::optional<Probe>& made : subject.explorer().map(calls.size(), attempt, Overtime::Allowed)) {
    if (!made) throw Stopped();
    tried.push_back(std::move(*made));
  }
  return tried;
}

// After the three plainest, since the class has code that only these reach.
void add_special_values(ClassUnderTest& subject, std::vector<Probe>& tried) {
  std::map<uint32_t, Step> fullest;
  for (const Probe& made : tried) {
    if (made.extends() && made.call.arguments.size() > fullest[made.call.operation].arguments.size())
      fullest[made.call.operation] = made.call;
  }
  for (const auto& [operation, working] : fullest) {
    const auto find = [&](size_t, Worker& worker) { return special_constructions(subject, worker, working); };
    std::vector<Step> calls = subject.explorer().map(1, find)[0].value_or(std::vector<Step>());
    std::erase_if(calls, [&](const Step& call) { return std::ranges::count(tried, call, &Probe::call) > 0; });
    for (Probe& made : try_constructors(subject, calls))
      tried.insert(tried.begin() + std::min<ptrdiff_t>(3, std::ssize(tried)), std::move(made));
  }
}

}  // namespace

bool Probe::is_usable() const {
  const bool made = result.status != CallStatus::NotMade && result.status != CallStatus::Skipped;
  return made && (ending == Ending::Completed || ending == Ending::Blocked);
}

uint64_t behaviour_of(uint32_t operation, CallStatus status, const std::vector<SiteId>& sites) {
  uint64_t hash = derive_seed(operation, static_cast<uint64_t>(status));
  for (const SiteId site : sites) hash = derive_seed(hash, site);
  return hash;
}

Probe probe(const ClassUnderTest& subject, Worker& worker, const Scenario& state, const Step& call,
            const ProbeOptions& options) {
  Response* const whole = options.whole;
  const bool constructs = subject.model().operations[call.operation].kind == OperationKind::Constructor;
  Scenario scenario = state;
  scenario.append(scenario.prefix, call);
  const auto index = static_cast<uint32_t>(state.prefix.size());

  Request request = {
      .plan = subject.plan(0), .scenario = encode(subject.model(), scenario), .serial_orders = {}};
  request.plan.strategy = StrategyKind::Replay;
  request.plan.executions = 1;
  request.plan.disturb = request.plan.obstruction_free = false;
  request.plan.fingerprint = true;
  if (options.teardown == Teardown::LeftOut) request.scenario.suffix.clear();
  request.plan.event_limit = std::max(request.plan.event_limit, options.event_limit);
  request.plan.untraced_suffix = request.plan.outline = whole == nullptr;
  request.plan.trace = !constructs || options.traces_constructor || whole != nullptr;
  request.plan.trace_limit = kProbeTraceLimit;
  if (whole == nullptr) request.plan.untraced_calls = index;
  Response own;
  const Response& response = (whole != nullptr ? *whole : own) = worker.run(request);

  Probe made;
  made.call = call;
  made.work = work_of(response);
  if (response.outcomes.empty()) return made;
  const Outcome& outcome = response.outcomes.front();
  if (index < outcome.calls.size()) made.result = outcome.calls[index];
  made.ending = outcome.out_of_memory ? Ending::LimitReached : outcome.ending;
  made.message = outcome.out_of_memory ? "it exhausts memory" : outcome.message;
  made.refused = outcome.refused;
  made.is_too_long = outcome.limit == Limit::Events;
  made.fingerprint = outcome.fingerprint;
  made.threads = outcome.threads;
  made.footprint = footprint_of(response.trace, index);
  made.behaviour = behaviour_of(call.operation, made.result.status, made.footprint.sites);
  return made;
}

PrefixTree::PrefixTree(ClassUnderTest& subject, const ValuePool& values, Random& random)
    : model_(subject.model()) {
  if (model_.constructors().empty()) {
    add_root(starting_scenario(model_, {}), 0);
    add_example_roots(subject);
    return;
  }
  find_constructors(subject, values, random);
  const bool takes_object = std::ranges::any_of(model_.operations, [](const Operation& operation) {
    return operation.takes_object && operation.kind == OperationKind::Method;
  });
  for (uint32_t rank = 0; rank < constructors_.size(); ++rank)
    add_root(starting_scenario(model_, {constructors_[rank]}), rank);
  // Two objects can interfere even if no method takes one: through statics.
  for (uint32_t rank = 0; rank < std::min<size_t>(constructors_.size(), takes_object ? 4 : 2); ++rank) {
    const Step& twin = constructors_[rank];
    const std::optional<Probe> both = subject.explorer().map(
        1, [&](size_t, Worker& worker) { return probe(subject, worker, scenario(rank), twin); })[0];
    if (both && both->extends())
      add_root(starting_scenario(model_, {twin, twin}), rank + (takes_object ? 0 : kCostOfSecondObject));
  }
  add_example_roots(subject);
}

// The states before and after each call that takes a path which no earlier example has.
void PrefixTree::add_example_roots(ClassUnderTest& subject) {
  const std::vector<Scenario>& examples = subject.examples().prefixes;
  const auto traced = subject.explorer().map(examples.size(), [&](size_t index, Worker& worker) {
    return trace_calls(subject, worker, examples[index], 0);
  });
  std::unordered_set<uint64_t> paths;
  for (const auto& [example, calls] : llvm::zip(examples, traced)) {
    if (!calls) continue;
    const size_t set_up =
        starting_scenario(model_, std::vector(model_.constructors().empty() ? 0 : 1, example.prefix.front()))
            .prefix.size();
    std::set<size_t> lengths;
    for (const auto& [index, path] : llvm::enumerate(calls->paths)) {
      if (paths.insert(behaviour_of(example.prefix[index].operation, CallStatus::Returned, path)).second)
        lengths.insert({index, index + 1});
    }
    for (const size_t length : lengths) {
      if (length < set_up || example_calls_.size() == kMostExampleRoots) continue;
      const auto rest = example.prefix.begin() + static_cast<ptrdiff_t>(length);
      std::vector<Step>& next = example_calls_[static_cast<StateId>(states_.size())];
      add_root({{example.prefix.begin(), rest}}, static_cast<uint32_t>(example_calls_.size() / 4));
      // Later ones may use what is not made yet.
      for (Step call : llvm::ArrayRef(example.prefix).drop_front(length).take_front(kExampleCallsOfARoot)) {
        Scenario longer = roots_.back();
        call.id = kNoStep;
        if (model_.operations[call.operation].kind == OperationKind::Method &&
            insert_step(model_, longer, {}, call) != kNoStep)
          next.push_back(std::move(call));
      }
    }
  }
}

std::vector<Step> PrefixTree::example_calls(StateId state) const {
  const auto calls = example_calls_.find(state);
  return calls == example_calls_.end() ? std::vector<Step>() : calls->second;
}

std::optional<Step> PrefixTree::first_constructor() const {
  return constructors_.empty() ? std::nullopt : std::optional(constructors_.front());
}

void PrefixTree::find_constructors(ClassUnderTest& subject, const ValuePool& values, Random& random) {
  const auto examples = llvm::ArrayRef(subject.examples().constructors).take_front(kMostExampleConstructors);
  std::vector<Step> calls = constructor_calls(subject.model(), values, random);
  calls.insert(calls.begin() + (calls.empty() ? 0 : 1), examples.begin(), examples.end());
  std::vector<Probe> tried;
  // A long loop that only reads, as over the buckets of a table, passes for a spin under low limits.
  const auto limited = [](const Probe& made) {
    return made.ending == Ending::LimitReached || made.ending == Ending::Blocked;
  };
  do {
    tried = try_constructors(subject, calls);
  } while (std::ranges::none_of(tried, &Probe::extends) && std::ranges::any_of(tried, limited) &&
           subject.raise_limits());

  add_special_values(subject, tried);
  // Each further thread of the class's own multiplies the schedules.
  std::multimap<bool, Probe> fewest_threads_first;
  for (Probe& made : tried) fewest_threads_first.emplace(made.threads > kFewThreads, std::move(made));
  std::ranges::move(std::views::values(fewest_threads_first), tried.begin());

  uint64_t least_work = UINT64_MAX;
  for (const Probe& made : tried) least_work = made.extends() ? std::min(least_work, made.work) : least_work;
  std::string failures;
  for (const Probe& made : tried) {
    if (!made.extends()) {
      failed_constructors_.try_emplace(made.call.operation, why_it_failed(made));
      failures += concat("\n  ", describe(subject.model(), made.call), ": ", why_it_failed(made));
    } else if ((made.work / kCostlyConstructor <= least_work || llvm::is_contained(examples, made.call)) &&
               constructors_.size() < kMostConstructors && fingerprints_.insert(made.fingerprint).second) {
      constructors_.push_back(made.call);
      starts_threads_ |= made.threads > 0;
    }
  }
  for (const Probe& made : tried) {
    if (made.extends()) failed_constructors_.erase(made.call.operation);
  }
  if (constructors_.empty()) {
    throw RemediableError(
        Remedy{"construct", "ARGS"},
        concat("no object of ", subject.model().name, " could be constructed and destroyed:", failures,
               "\nGive arguments that work with --construct 'ARGS', or name a program that makes one with "
               "--learn-from.",
               std::ranges::any_of(tried, &Probe::refused) ? " --allow-folder DIR opens a folder." : ""));
  }
}

void PrefixTree::add_root(Scenario start, uint32_t cost) {
  const auto state = static_cast<StateId>(states_.size());
  states_.push_back({state, static_cast<uint32_t>(roots_.size()), 0, {}});
  roots_.push_back(std::move(start));
  root_costs_.push_back(cost);
  states_.back().cost = cost;
}

Scenario PrefixTree::scenario(StateId state) const {
  Scenario scenario = roots_[states_[state].root];
  const size_t start = scenario.prefix.size();
  const StepId first_id = scenario.next_id();
  scenario.prefix.resize(start + states_[state].depth);
  for (; states_[state].depth > 0; state = states_[state].parent) {
    const State& link = states_[state];
    for (uint32_t round = 0; round < link.rounds; ++round) {
      const uint32_t place = link.depth - link.rounds + round;
      (scenario.prefix[start + place] = link.repeat.in_round(model_, round)).id = first_id + place;
    }
  }
  return scenario;
}

PrefixTree::StateId PrefixTree::next(Queue& queue) const {
  for (; queue.known_ < states_.size(); ++queue.known_) {
    if (const std::optional<uint32_t> cost = states_[queue.known_].cost)
      queue.by_cost_.emplace(*cost, queue.known_);
  }
  const auto [cost, state] = queue.by_cost_.extract(queue.by_cost_.begin()).value();
  queue.by_cost_.emplace(cost + kCostOfRevisit + states_[state].depth, state);
  return state;
}

uint32_t PrefixTree::cost_of(StateId state) {
  std::vector<uint32_t> methods;
  for (StateId on = state; states_[on].depth > 0; on = states_[on].parent)
    methods.push_back(states_[on].repeat.call.operation);
  std::ranges::sort(methods);
  const auto different = static_cast<uint32_t>(std::set(methods.begin(), methods.end()).size());
  methods.push_back(states_[state].root);
  return root_costs_[states_[state].root] + (kCostOfCall * states_[state].depth) +
         (kCostOfMethod * different) + (kCostOfLikeness * alike_[methods]++);
}

PrefixTree::StateId PrefixTree::add_deep(StateId parent, const Repeat& repeat, uint32_t rounds) {
  states_.push_back({parent, states_[parent].root, states_[parent].depth + rounds, repeat, rounds});
  return static_cast<StateId>(states_.size() - 1);
}

std::optional<PrefixTree::StateId> PrefixTree::grow(StateId parent, const Probe& probe) {
  if (!probe.extends() || is_deep(parent) || states_[parent].depth >= kMaxPrefixCalls ||
      states_.size() >= kMostStates)
    return {};
  if (model_.operations[probe.call.operation].protocol.may_free_object) return {};
  uint64_t callbacks = states_[parent].callbacks;
  uint64_t behaviour = probe.behaviour;
  for_each_value(model_, probe.call, [&](const Type&, const Value& value) {
    for (const Step& nested : value.steps) {
      callbacks = derive_seed(callbacks, stable_hash(describe(model_, nested)));
      behaviour = derive_seed(behaviour, nested.operation);
    }
  });
  if (const auto known = children_.find({parent, probe.fingerprint ^ callbacks}); known != children_.end())
    return known->second;
  // A callback that the object has not kept leaves it in a known state.
  if (fingerprints_.contains(probe.fingerprint) ||
      !fingerprints_.insert(probe.fingerprint ^ callbacks).second)
    return {};
  const auto state = static_cast<StateId>(states_.size());
  states_.push_back({parent, states_[parent].root, states_[parent].depth + 1, {probe.call}, 1, callbacks});
  const uint32_t cost = cost_of(state);
  states_.back().cost = behaviours_.insert(behaviour).second ? cost / 4 : cost;
  children_[{parent, probe.fingerprint ^ callbacks}] = state;
  return state;
}

}  // namespace heddle
