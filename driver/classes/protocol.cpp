#include "classes/protocol.h"

#include <algorithm>
#include <map>

#include "classes/contract.h"
#include "classes/footprint.h"
#include "classes/starting_scenario.h"
#include "config/rules.h"
#include "scenario/encoding.h"
#include "scenario/teardown.h"
#include "scenario/values.h"

namespace heddle {
namespace {

constexpr size_t kConstructionsTried = 4;
constexpr size_t kMakingsTried = 3;
constexpr uint64_t kTraceLimit = 20'000;

// How some serial calls went.
struct Trial {
  bool passes = false;  // Each of them returned or threw, and the test ended.
  bool fails = false;
  Ending ending = Ending::Completed;
  CallResult last = {};
  Footprint footprint = {};  // Of the last.
};

std::optional<Step> plainest(const ClassModel& model, uint32_t operation, const Scenario& state) {
  const Supply supply(model, state);
  const ResourceId resource = model.operations[operation].receiver;
  const std::vector<StepId> receivers =
      resource == kNoResource ? std::vector{kNoStep} : supply.usable(resource);
  if (receivers.empty()) return std::nullopt;
  const std::vector<Step> steps = plain_steps(model, operation, supply, receivers.back(), 1);
  return steps.empty() ? std::nullopt : std::optional(steps.front());
}

class ProtocolLearner {
 public:
  ProtocolLearner(ClassModel& model, const ClassOptions& options, Plan plan, const Runner& runner)
      : model_(model), options_(options), rules_(options.no_rules), plan_(std::move(plan)), runner_(runner) {
    plan_.strategy = StrategyKind::Replay;
    plan_.executions = 1;
    plan_.disturb = plan_.obstruction_free = false;
    plan_.trace = true;
    plan_.trace_limit = kTraceLimit;
  }

  bool run(const std::optional<Step>& constructor) {
    constructor_ = constructor;
    learn_identity();
    learn_phases();
    learn_what_frees_the_object();
    learn_tear_down();
    learn_what_the_destructor_needs();
    learn_what_resets_a_lock();
    for (ResourceId resource = kObject + 1; resource < model_.resources.size(); ++resource) {
      model_.resources[resource].kind == Resource::Kind::Struct ? learn_struct(resource)
                                                                : learn_handle(resource);
    }
    return start().has_value();
  }

 private:
  Protocol& protocol_of(const Step& step) { return model_.operations[step.operation].protocol; }

  bool fires(Rule rule, uint32_t operation) {
    const FiredRule fired = {rule, model_.operations[operation].name};
    if (rules_.has(rule) && std::ranges::count(model_.rules, fired) == 0) model_.rules.push_back(fired);
    return rules_.has(rule);
  }

  // The steps run in a thread, so that the prefix is set up only once and an exception does not end the test.
  Trial attempt(Scenario state, const std::vector<Step>& steps, Teardown teardown = Teardown::LeftOut) {
    if (!steps.empty()) state.threads.emplace_back();
    for (const Step& step : steps) state.append(state.threads.front(), step);
    Request request = {plan_, encode(model_, state), {}};
    if (teardown == Teardown::LeftOut) request.scenario.suffix.clear();
    request.plan.untraced_calls = static_cast<uint32_t>(state.prefix.size());
    const Response response = runner_(request);
    const size_t count = state.first_call_of(state.threads.size());
    if (response.outcomes.empty() || count == 0 || response.outcomes.front().calls.size() < count) return {};
    const Outcome& outcome = response.outcomes.front();
    const auto was_made = [&](const CallResult& call) {
      return call.status == CallStatus::Returned || (call.status == CallStatus::Threw && !steps.empty());
    };
    return {outcome.ending == Ending::Completed &&
                std::ranges::all_of(std::span(outcome.calls).first(count), was_made),
            is_failure(outcome.ending), outcome.ending, outcome.calls[count - 1],
            footprint_of(response.trace, static_cast<uint32_t>(count - 1))};
  }

  std::optional<Step> working_step(uint32_t constructor) {
    for (const Step& step : plain_steps(model_, constructor, {}, kNoStep, kConstructionsTried)) {
      Scenario state;
      state.append(state.prefix, step);
      if (attempt(state, {}).passes) return step;
    }
    return std::nullopt;
  }

  // Nothing if no plain constructor works.
  std::optional<Scenario> start() {
    const std::vector<uint32_t> constructors = model_.constructors();
    if (constructors.empty()) return starting_scenario(model_, {});
    for (; !constructor_ && next_constructor_ < constructors.size(); ++next_constructor_)
      constructor_ = working_step(constructors[next_constructor_]);
    return constructor_ ? std::optional(starting_scenario(model_, {*constructor_})) : std::nullopt;
  }

  void learn_identity() {
    const std::vector<uint32_t> identity = model_.of_kind(OperationKind::Identity);
    if (identity.empty()) return;
    const bool was_singleton = model_.is_singleton;
    model_.set_singleton(false);
    const std::vector<uint32_t> constructors = model_.constructors();
    for (const uint32_t index : constructors) {
      Operation& operation = model_.operations[index];
      const std::optional<Step> step = operation.may_return_same_object ? working_step(index) : std::nullopt;
      operation.protocol.returns_same_object = was_singleton;
      if (!step) continue;
      Scenario state;
      const StepId first = state.append(state.prefix, *step);
      const StepId second = state.append(state.prefix, *step);
      operation.protocol.returns_same_object =
          attempt(state, {{identity.front(), first, {{second}}}}).last.text == "true";
    }
    const auto returns_same = [&](uint32_t index) {
      return model_.operations[index].protocol.returns_same_object;
    };
    if (!model_.accessor.signature.empty() && std::ranges::all_of(constructors, returns_same))
      model_.set_singleton(true);
  }

  std::vector<uint32_t> methods_named_for(Rule rule) const {
    std::vector<uint32_t> methods = model_.methods();
    std::erase_if(methods, [&](uint32_t method) {
      const Operation& operation = model_.operations[method];
      return operation.is_const || !rules_.matches(rule, operation.name) ||
             std::ranges::count(options_.methods, operation.name) > 0;
    });
    return methods;
  }

  bool is_needed_first(const Scenario& state, const Step& step) {
    return std::ranges::any_of(model_.methods(), [&](uint32_t method) {
      const std::optional<Step> other =
          method == step.operation ? std::nullopt : plainest(model_, method, state);
      return other && attempt(state, {*other}).fails && attempt(state, {step, *other}).passes;
    });
  }

  // A name alone would also excuse a lazy `init` that is meant to be called from any thread.
  void learn_phases() {
    bool has_set_up = false;
    for (const auto& [rule, phase] :
         {std::pair(Rule::SetUpName, Phase::SetUp), {Rule::TearDownName, Phase::TearDown}}) {
      for (const uint32_t method : methods_named_for(rule)) {
        const std::optional<Scenario> state = phase == Phase::SetUp || has_set_up ? start() : std::nullopt;
        const std::optional<Step> step = state ? plainest(model_, method, *state) : std::nullopt;
        if (!state || !step) continue;
        const Trial trial = attempt(*state, {*step});
        const bool is_global =
            model_.operations[method].receiver == kNoResource && trial.footprint.writes_unguarded;
        if (!trial.passes || !(is_global || (phase == Phase::SetUp && is_needed_first(*state, *step))))
          continue;
        fires(rule, method);
        protocol_of(*step).phase = phase;
        has_set_up |= model_.operations[method].receiver == kNoResource;
      }
    }
  }

  // Only where the test does not own the object's memory, as with a count of references.
  void learn_what_frees_the_object() {
    const auto is_borrowed = [&](uint32_t index) {
      return model_.operations[index].storage == Storage::Borrowed;
    };
    const std::optional<Scenario> state =
        std::ranges::any_of(model_.constructors(), is_borrowed) ? start() : std::nullopt;
    if (!state) return;
    for (const uint32_t method : model_.methods()) {
      const Operation& operation = model_.operations[method];
      const std::optional<Step> step = operation.receiver == kObject && operation.required == 0
                                           ? plainest(model_, method, *state)
                                           : std::nullopt;
      if (step && attempt(*state, {*step, *step}).ending == Ending::MemoryError &&
          attempt(*state, {*step}).passes)
        protocol_of(*step).may_free_object = true;
    }
  }

  // The function that ends a C object may have any name. A class has its destructor for that.
  void learn_tear_down() {
    const auto is_own = [&](const Operation& operation) {
      return operation.destroys_object()
                 ? !operation.name.starts_with('~')
                 : operation.kind == OperationKind::Method &&
                       operation.qualified_name.starts_with(model_.qualified_name + "::");
    };
    const bool lacks_destructor = model_.bases.empty() && std::ranges::none_of(model_.operations, is_own);
    const std::optional<Scenario> state =
        lacks_destructor && rules_.has(Rule::TearsDown) ? start() : std::nullopt;
    if (!state) return;
    std::vector<Step> working;
    for (const uint32_t method : model_.methods()) {
      const std::optional<Step> step =
          model_.operations[method].receiver == kObject ? plainest(model_, method, *state) : std::nullopt;
      if (step && attempt(*state, {*step}).passes) working.push_back(*step);
    }
    for (const Step& step : working) {
      const Operation& operation = model_.operations[step.operation];
      if (operation.is_const || !operation.parameters.empty() || operation.protocol.may_free_object ||
          operation.protocol.phase == Phase::SetUp ||
          std::ranges::count(options_.methods, operation.name) > 0)
        continue;
      // A failed assertion may only say that the object is in the wrong state for now.
      const auto crashes = [&](const Step& later) {
        const Ending ending = attempt(*state, {step, later}).ending;
        return later.operation != step.operation &&
               (ending == Ending::Crash || ending == Ending::MemoryError);
      };
      if (std::ranges::none_of(working, crashes)) continue;
      fires(Rule::TearsDown, step.operation);
      protocol_of(step).phase = Phase::TearDown;
      return;
    }
  }

  // Some must follow a `stop`. One that fails whatever came before must not keep the rest from being tested.
  void learn_what_the_destructor_needs() {
    const auto destructor = std::ranges::find_if(model_.operations, &Operation::destroys_object);
    const std::optional<Scenario> state =
        destructor != model_.operations.end() && rules_.has(Rule::BeforeDestructor) ? start() : std::nullopt;
    if (!state || model_.constructors().empty()) return;
    const Trial plain = attempt(*state, {}, Teardown::Made);
    if (plain.passes || plain.ending == Ending::LimitReached) return;
    for (const uint32_t constructor : model_.constructors()) {
      for (const Step& step : plain_steps(model_, constructor, {}, kNoStep, 2 * kConstructionsTried)) {
        if (attempt(starting_scenario(model_, {step}), {}, Teardown::Made).passes) return;
      }
    }
    for (const uint32_t method : model_.methods()) {
      const Operation& operation = model_.operations[method];
      const std::optional<Step> step = operation.receiver == kObject && operation.required == 0
                                           ? plainest(model_, method, *state)
                                           : std::nullopt;
      if (!step || !attempt(*state, {*step}, Teardown::Made).passes) continue;
      fires(Rule::BeforeDestructor, method);
      protocol_of(*step).phase = Phase::TearDown;
      return;
    }
    destructor->protocol.fails_alone = true;
  }

  // An `init` beside a `create`. A lazy one leaves a lock alone once that has been used.
  void learn_what_resets_a_lock() {
    const std::optional<Scenario> state = rules_.has(Rule::ResetsLock) ? start() : std::nullopt;
    if (!state) return;
    std::map<uint64_t, Step> lockers;  // By the word of the lock.
    std::vector<std::pair<Step, Footprint>> writers;
    for (const uint32_t method : model_.methods()) {
      const std::optional<Step> step = plainest(model_, method, *state);
      Trial trial = step ? attempt(*state, {*step}) : Trial();
      if (!step || !trial.passes) continue;
      for (const Footprint::Touch& touch : trial.footprint.touches) {
        if (touch.is_lock) lockers.try_emplace(touch.word, *step);
      }
      if (trial.footprint.writes_unguarded) writers.emplace_back(*step, std::move(trial.footprint));
    }
    for (const auto& [writer, footprint] : writers) {
      const auto resets = [&](const Footprint::Touch& touch) {
        const auto locker = lockers.find(touch.word);
        return locker != lockers.end() && footprint.overwrites(touch.word) &&
               attempt(*state, {writer, locker->second, writer}).footprint.overwrites(touch.word) &&
               attempt(*state, {writer, locker->second}).footprint.find(touch.word) != nullptr;
      };
      Operation& operation = model_.operations[writer.operation];
      if (operation.protocol.phase == Phase::Any &&
          std::ranges::count(options_.methods, operation.name) == 0 &&
          std::ranges::any_of(footprint.touches, resets))
        operation.sequential_only |= fires(Rule::ResetsLock, writer.operation);
    }
  }

  std::vector<Step> uses_of(const Supply::Item& item) const {
    std::vector<Step> steps;
    for (const uint32_t method : model_.of_kind(OperationKind::Method)) {
      if (std::optional<Step> step = step_on(model_, method, item)) steps.push_back(std::move(*step));
    }
    return steps;
  }

  // A state whose last step has made one, if any does so at once.
  std::optional<Scenario> state_with(ResourceId resource) {
    for (uint32_t maker = 0; maker < model_.operations.size(); ++maker) {
      const std::optional<Scenario> state =
          model_.operations[maker].makes == resource ? start() : std::nullopt;
      const std::optional<Step> first = state ? plainest(model_, maker, *state) : std::nullopt;
      if (!state || !first) continue;
      for (const Step& step :
           plain_steps(model_, maker, Supply(model_, *state), first->receiver, kMakingsTried)) {
        Scenario longer = *state;
        longer.append(longer.prefix, step);
        const std::vector<Step> uses = uses_of(last_item(longer));
        if (!uses.empty() && attempt(longer, {}).passes &&
            attempt(longer, {uses.front()}).last.status != CallStatus::Skipped)
          return longer;
      }
    }
    return std::nullopt;
  }

  Supply::Item last_item(const Scenario& state) const {
    const Supply supply(model_, state);
    Supply::Item item = supply.items().back();
    if (item.owner == kNoStep && supply.items().front().resource == kObject)
      item.owner = supply.items().front().id;
    return item;
  }

  void learn_giving_back(const Scenario& state, const std::vector<Step>& uses) {
    if (!attempt(state, {}, Teardown::Made).fails) return;
    const auto giver = std::ranges::find_if(
        uses, [&](const Step& use) { return attempt(state, {use}, Teardown::Made).passes; });
    if (giver == uses.end()) return;
    protocol_of(*giver).gives_back = true;
    protocol_of(*giver).use = HandleUse::Ends;
  }

  bool is_seen_to_end(const Scenario& state, const Step& use, const std::vector<Step>& uses) {
    if (std::ranges::any_of(uses, [&](const Step& later) { return attempt(state, {use, later}).fails; }))
      return true;
    return attempt(state, {use, use}, Teardown::Made).fails && attempt(state, {use}, Teardown::Made).passes;
  }

  void learn_handle(ResourceId resource) {
    const auto is_open = [&](const Operation& operation) {
      return operation.kind == OperationKind::Method && operation.handle() == resource &&
             !operation.protocol.use_is_certain;
    };
    if (std::ranges::none_of(model_.operations, is_open)) return;
    std::map<uint32_t, Footprint> footprints;  // Of the uses that could be made.
    if (const std::optional<Scenario> state = state_with(resource)) {
      std::vector<Step> uses = uses_of(last_item(*state));
      std::erase_if(uses, [&](const Step& use) {
        Trial trial = attempt(*state, {use});
        if (trial.passes) footprints[use.operation] = std::move(trial.footprint);
        return !trial.passes;
      });
      learn_giving_back(*state, uses);
      for (const Step& use : uses) {
        if (protocol_of(use).use != HandleUse::Ends && is_seen_to_end(*state, use, uses))
          protocol_of(use).use = HandleUse::Ends;
      }
    }
    guess_the_rest(resource, footprints);
  }

  // A block that goes onto a free list twice breaks nothing at once.
  void guess_the_rest(ResourceId resource, const std::map<uint32_t, Footprint>& footprints) {
    std::vector<uint32_t> users = model_.of_kind(OperationKind::Method);
    std::erase_if(users, [&](uint32_t method) { return model_.operations[method].handle() != resource; });
    const Resource::Kind kind = model_.resources[resource].kind;
    const bool has_end = std::ranges::any_of(users, [&](uint32_t method) {
      return model_.operations[method].protocol.use == HandleUse::Ends ||
             fits(Rule::Releases, model_.operations[method].name);
    });
    for (const uint32_t method : users) {
      Operation& operation = model_.operations[method];
      if (operation.protocol.use == HandleUse::Ends) continue;
      const auto seen = footprints.find(method);
      const bool writes = seen == footprints.end() ? !operation.is_const : seen->second.writes();
      const bool may_release =
          kind != Resource::Kind::Id && operation.receiver != resource &&
          (fits(Rule::Releases, operation.name) || (kind == Resource::Kind::Pointer && !has_end));
      if (writes && may_release && fires(Rule::Releases, method)) {
        operation.protocol.use = HandleUse::Ends;
      } else if (!(seen == footprints.end() ? writes : seen->second.writes_unguarded) ||
                 !fires(Rule::OwnHandle, method)) {
        operation.protocol.use = HandleUse::Shares;
      }
    }
  }

  void learn_struct(ResourceId resource) {
    const std::optional<Scenario> state = state_with(resource);
    if (!state) return;
    const std::vector<Step> uses = uses_of(last_item(*state));
    std::vector<Step> needy;
    std::ranges::copy_if(uses, std::back_inserter(needy),
                         [&](const Step& use) { return attempt(*state, {use}).fails; });
    const auto helped_by = [&](const Step& first) {
      return std::ranges::count_if(needy,
                                   [&](const Step& use) { return attempt(*state, {first, use}).passes; });
    };
    const auto best = std::ranges::max_element(uses, {}, helped_by);
    if (best == uses.end() || helped_by(*best) == 0) return;
    protocol_of(*best).prepares = resource;
    Scenario prepared = *state;
    prepared.append(prepared.prefix, *best);
    for (const Step& use : uses) {
      if (use.operation == best->operation) continue;
      pass_only_shared(model_.operations[use.operation], resource);
      // Such as the call that takes it off the object's list.
      if (attempt(prepared, {use}).passes && is_seen_to_end(prepared, use, needy))
        protocol_of(use).use = HandleUse::Ends;
    }
    learn_giving_back(prepared, uses);
  }

  static void pass_only_shared(Operation& operation, ResourceId resource) {
    for (Parameter& parameter : operation.parameters) {
      std::vector<Form>& forms = parameter.type.forms;
      const auto shared = std::ranges::find(forms, Form::Role::Shared, &Form::role);
      if (shared == forms.end() || shared->parts.front().resource != resource) continue;
      for (Form& form : forms) form.weight = &form == &*shared ? 1 : 0;
    }
  }

  ClassModel& model_;
  const ClassOptions& options_;
  RuleSet rules_;
  Plan plan_;
  const Runner& runner_;
  std::optional<Step> constructor_;
  size_t next_constructor_ = 0;
};

}  // namespace

bool learn_protocol(ClassModel& model, const ClassOptions& options, const Plan& plan, const Runner& runner,
                    const std::optional<Step>& constructor) {
  const std::vector<uint32_t> ending = methods_named(model, options.ends, "--ends");
  const std::vector<uint32_t> sharing = methods_named(model, options.shares, "--shares");
  const bool had_object = ProtocolLearner(model, options, plan, runner).run(constructor);
  for (const uint32_t method : ending) {
    Operation& operation = model.operations[method];
    operation.protocol.use = HandleUse::Ends;
    operation.protocol.may_free_object |= operation.receiver == kObject && operation.handle() == kNoResource;
  }
  for (const uint32_t method : sharing) {
    Operation& operation = model.operations[method];
    operation.protocol.use = HandleUse::Shares;
    operation.protocol.gives_back = operation.protocol.may_free_object = false;
    std::erase_if(model.rules, [&](const FiredRule& fired) {
      return fired.method == operation.name &&
             (fired.rule == Rule::Releases || fired.rule == Rule::OwnHandle);
    });
  }
  return had_object;
}

}  // namespace heddle
