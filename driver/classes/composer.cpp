#include "classes/composer.h"

#include <algorithm>
#include <utility>

#include "scenario/edit.h"

namespace heddle {
namespace {

constexpr size_t kMostProbes = 160;
constexpr size_t kMostLooks = 5;
constexpr size_t kMostDrains = 3;
constexpr size_t kMostReceivers = 3;
constexpr size_t kMostCallbackProbes = 6;
constexpr double kLongObservationChance = 0.05;
constexpr int kPlacementTries = 8;

void add_once(std::vector<Step>& calls, Step call) {
  if (std::ranges::find(calls, call) == calls.end()) calls.push_back(std::move(call));
}

void drop_idle_threads(Scenario& scenario) {
  std::erase_if(scenario.threads, [](const std::vector<Step>& thread) { return thread.empty(); });
}

bool needs_more_than_destructor(const ClassModel& model) {
  return std::ranges::any_of(model.operations, [](const Operation& operation) {
    return operation.protocol.fails_alone ||
           (operation.protocol.phase == Phase::TearDown && operation.receiver == kObject);
  });
}

}  // namespace

std::vector<Step> Composer::probes_for(const Scenario& state, size_t plain) {
  const ClassModel& model = subject_.model();
  const Supply supply(model, state);
  std::vector<Step> calls;
  const auto add = [&](std::optional<Step> call) {
    if (call) add_once(calls, std::move(*call));
  };
  for (const uint32_t method : model.methods()) {
    const Operation& operation = model.operations[method];
    if (!method_stats_.is_worth_calling(method) || operation.protocol.phase != Phase::Any) continue;
    std::vector<StepId> receivers =
        operation.receiver == kNoResource ? std::vector{kNoStep} : supply.usable(operation.receiver);
    if (receivers.size() > kMostReceivers)
      receivers.erase(receivers.begin(), receivers.end() - kMostReceivers);
    // Two calls can be paired only if each has a handle of its own.
    const bool takes_handle =
        model.resources.size() > 1 && std::ranges::any_of(supply.items(), [&](const Supply::Item& item) {
          return item.resource != kObject && takes(operation, item.resource);
        });
    for (const StepId receiver : receivers) {
      std::ranges::for_each(
          plain_steps(model, method, supply, receiver, std::max<size_t>(plain, takes_handle ? 3 : 0)), add);
      std::optional<Step> call = values_.random_step(method, supply, random_, receiver);
      if (call && random_.chance(0.7)) make_distinct(*call, state);
      add(std::move(call));
      if (!operation.parameters.empty()) add(related_call(method, state, supply, receiver));
    }
  }
  if (calls.size() > kMostProbes) {
    random_.shuffle(calls);
    calls.resize(kMostProbes);
  }
  return calls;
}

std::vector<Step> Composer::with_callbacks(const Scenario& state, const std::vector<Step>& calls) {
  const ClassModel& model = subject_.model();
  const Supply supply(model, state);
  std::vector<Step> found;
  std::vector<Step> throwing;
  for (const Step& call : calls) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const std::vector<Form>& forms = model.operations[call.operation].parameters[index].type.forms;
      if (const auto form = std::ranges::find(forms, Form::Role::Throwing, &Form::role); form != forms.end())
        throwing.emplace_back(call).arguments[index] = {form - forms.begin()};
      const auto form = std::ranges::find(forms, Form::Role::Calling, &Form::role);
      if (form == forms.end()) continue;
      for (const uint32_t method : model.methods()) {
        const Operation& callee = model.operations[method];
        if (method_stats_.weight(method) == 0 || method_stats_.of(method).blocks ||
            callee.handle() != kNoResource || callee.makes != kNoResource ||
            subject_.contract().of(method).roles != 0 || callee.protocol.may_free_object)
          continue;
        // Two objects that call each other's methods under their locks deadlock by the caller's fault.
        if (callee.takes_object || callee.receiver != model.operations[call.operation].receiver) continue;
        std::optional<Step> nested = values_.random_step(method, supply, random_, call.receiver);
        if (!nested) continue;
        Step calling = call;
        Value& value = calling.arguments[index] = {form - forms.begin()};
        std::ranges::transform(form->parts, std::back_inserter(value.parts), plain_value);
        value.parts.front().steps = {std::move(*nested)};
        add_once(found, std::move(calling));
      }
    }
  }
  random_.shuffle(found);
  found.resize(std::min(found.size(), kMostCallbackProbes));
  if (!throwing.empty()) found.push_back(random_.pick(throwing));
  return found;
}

uint32_t Composer::weighted_method() {
  const std::vector<uint32_t> methods = subject_.model().methods();
  uint32_t chosen = methods.front();
  uint64_t total = 0;
  for (const uint32_t method : methods) {
    const uint32_t weight = method_stats_.weight(method);
    total += weight;
    if (weight > 0 && random_.below(total) < weight) chosen = method;
  }
  return chosen;
}

// One that shares an argument with a call that the scenario has, if the types allow.
std::optional<Step> Composer::related_call(uint32_t operation, const Scenario& scenario, const Supply& supply,
                                           StepId receiver) {
  std::optional<Step> call = values_.random_step(operation, supply, random_, receiver);
  if (!call || call->arguments.empty()) return call;
  std::vector<const Step*> others;
  for (const Step& other : scenario.prefix) {
    if (subject_.model().operations[other.operation].kind != OperationKind::Constructor)
      others.push_back(&other);
  }
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& other : thread) others.insert(others.end(), 2, &other);
  }
  for (int tries = 0; tries < 3 && !others.empty(); ++tries) {
    if (values_.collide(*call, *random_.pick(others), random_)) break;
  }
  return call;
}

// The pool's keys are few, so that calls collide. But only keys that differ fill a table.
void Composer::make_distinct(Step& call, const Scenario& scenario) const {
  if (call.arguments.empty()) return;
  const Type& type = subject_.model().operations[call.operation].parameters.front().type;
  if (type.purpose != Purpose::Key && type.purpose != Purpose::Payload) return;
  if (type.kind != TypeKind::Integer && type.kind != TypeKind::String) return;
  Value& value = call.arguments.front();
  const auto is_taken = [&] {
    bool found = false;
    for_each_step(scenario, [&](const Step& other) {
      found |= !other.arguments.empty() && other.arguments.front() == value;
    });
    return found;
  };
  for (char rank = 0; rank < 26 && is_taken(); ++rank) {
    if (type.kind == TypeKind::Integer) value.number = rank + 1;
    if (type.kind == TypeKind::String) value.text = std::string(1, static_cast<char>('a' + rank));
  }
}

std::vector<uint32_t> Composer::favoured_methods(const Scenario& scenario) {
  std::vector<uint32_t> favoured;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) {
      if (subject_.model().operations[call.operation].kind == OperationKind::Method)
        favoured.push_back(call.operation);
    }
  }
  while (favoured.size() < 2 || random_.chance(0.4)) favoured.push_back(weighted_method());
  return favoured;
}

bool Composer::add_call(Scenario& scenario, size_t thread, const std::vector<uint32_t>& favoured) {
  std::vector<Step>& calls = scenario.threads[thread];
  const Supply supply(subject_.model(), scenario, thread);
  for (int tries = 0; tries < kPlacementTries; ++tries) {
    const uint32_t method = tries < kPlacementTries / 2 ? random_.pick(favoured) : weighted_method();
    if (method_stats_.weight(method) == 0) continue;
    std::optional<Step> call = random_.chance(0.3) ? related_call(method, scenario, supply)
                                                   : values_.random_step(method, supply, random_);
    if (!call) continue;
    if (random_.chance(0.3)) make_distinct(*call, scenario);
    call->id = scenario.next_id();
    const auto place = static_cast<ptrdiff_t>(random_.below(calls.size() + 1));
    calls.insert(calls.begin() + place, std::move(*call));
    if (subject_.contract().allows(scenario)) return true;
    calls.erase(calls.begin() + place);
  }
  return false;
}

void Composer::fill(Scenario& scenario, Shape shape) {
  const std::vector<uint32_t> favoured = favoured_methods(scenario);
  scenario.threads.resize(std::min<size_t>(scenario.threads.size(), shape.threads));
  const uint64_t longest = random_.below(shape.threads);
  for (size_t thread = 0; thread < shape.threads; ++thread) {
    const uint64_t length = thread == longest ? shape.calls : 1 + random_.below(shape.calls);
    if (thread >= scenario.threads.size()) scenario.threads.emplace_back();
    const size_t place = std::min(thread, scenario.threads.size() - 1);
    while (scenario.threads[place].size() < length && add_call(scenario, place, favoured)) {
    }
    drop_idle_threads(scenario);
  }
}

void Composer::fill_window(Scenario& scenario) {
  const ClassModel& model = subject_.model();
  const Supply supply(model, scenario, 1);
  const Step change = scenario.threads[1].front();
  const auto add = [&](std::optional<Step> call) {
    if (!call) return;
    scenario.append(scenario.threads[1], std::move(*call));
    if (!subject_.contract().allows(scenario)) scenario.threads[1].pop_back();
  };
  // The same method with a value from the prefix, the constructor's too; or another that changes the object.
  if (!change.arguments.empty() && !scenario.prefix.empty() && random_.chance(0.6)) {
    Step back = change;
    for (int tries = 0; tries < kPlacementTries && back == change; ++tries)
      values_.collide(back, random_.pick(scenario.prefix), random_);
    // Or the prefix gets such a call, since the value that it starts with may be nowhere in it.
    if (back == change || random_.chance(0.5)) {
      Scenario state = scenario;
      state.threads.clear();
      back = values_.random_step(change.operation, Supply(model, state), random_, change.receiver)
                 .value_or(back);
      scenario.append(scenario.prefix, back);
      if (!subject_.contract().allows(scenario)) scenario.prefix.pop_back();
    }
    add(back);
  } else {
    uint32_t method = weighted_method();
    for (int tries = 0; tries < kPlacementTries && !method_stats_.of(method).writes; ++tries)
      method = weighted_method();
    add(related_call(method, scenario, supply));
  }
  add(random_.chance(0.6) ? scenario.threads[0].front() : related_call(weighted_method(), scenario, supply));
}

void Composer::mutate(Scenario& scenario, Shape most) {
  scenario.suffix.clear();
  const std::vector<uint32_t> favoured = favoured_methods(scenario);
  const bool may_widen = scenario.threads.size() < most.threads;
  if (scenario.threads.empty() || (may_widen && random_.chance(0.2))) scenario.threads.emplace_back();
  const size_t thread =
      scenario.threads.back().empty() ? scenario.threads.size() - 1 : random_.below(scenario.threads.size());
  std::vector<Step>& calls = scenario.threads[thread];
  const bool replaces = calls.size() >= most.calls || (!calls.empty() && random_.chance(0.3));
  const StepId replaced = replaces ? random_.pick(calls).id : kNoStep;
  add_call(scenario, thread, favoured);
  remove_steps(subject_.model(), scenario, [&](const Step& step) { return step.id == replaced; });
}

void Composer::add_fixed_observations(const Supply& supply, std::vector<Step>& looks) const {
  const ClassModel& model = subject_.model();
  for (uint32_t index = 0; index < model.operations.size(); ++index) {
    const Operation& operation = model.operations[index];
    if (operation.kind != OperationKind::Invariant && operation.kind != OperationKind::Member) continue;
    if (operation.kind == OperationKind::Member) subject_.contract().note(Rule::State, index);
    if (operation.receiver == kNoResource) looks.push_back({index});
    for (const StepId object : supply.usable(operation.receiver)) looks.push_back({index, object});
  }
}

void Composer::observe(Scenario& scenario) {
  const ClassModel& model = subject_.model();
  scenario.suffix.clear();
  const Supply supply(model, scenario);
  const bool has_choice = supply.items().size() > 1;
  std::vector<Step> looks;
  std::vector<uint32_t> drains;
  for (const uint32_t method : model.methods()) {
    const Operation& operation = model.operations[method];
    if (!method_stats_.is_safe_observer(method) || operation.protocol.use == HandleUse::Ends ||
        operation.protocol.may_free_object)
      continue;
    if (method_stats_.of(method).is_long() && !random_.chance(kLongObservationChance)) continue;
    if (method_stats_.of(method).writes && !operation.is_const) {
      drains.push_back(method);
      continue;
    }
    for (int drawn = 0; drawn < (has_choice || !operation.parameters.empty() ? 2 : 1); ++drawn) {
      if (std::optional<Step> look = related_call(method, scenario, supply))
        add_once(looks, std::move(*look));
    }
  }
  random_.shuffle(looks);
  looks.resize(std::min(looks.size(), kMostLooks));
  add_fixed_observations(supply, looks);
  if (!drains.empty()) {
    // Among many methods, those that the threads call are the likeliest to show what these have done.
    std::vector<uint32_t> called;
    for (const std::vector<Step>& thread : scenario.threads) {
      for (const Step& step : thread) {
        if (std::ranges::count(drains, step.operation) > 0) called.push_back(step.operation);
      }
    }
    const uint32_t drain = random_.pick(!called.empty() && random_.chance(0.4) ? called : drains);
    for (uint64_t left = 1 + random_.below(kMostDrains); left > 0; --left) {
      if (std::optional<Step> call = related_call(drain, scenario, supply)) looks.push_back(std::move(*call));
    }
  }
  StepId id = scenario.next_id();
  for (Step& look : looks) look.id = id++;
  scenario.suffix = std::move(looks);
}

bool Composer::destroy_in_thread(Scenario& scenario) {
  const ClassModel& model = subject_.model();
  const Supply supply(model, scenario);
  const auto destructor = std::ranges::find_if(model.operations, &Operation::destroys_object);
  if (supply.items().size() != 1 || supply.usable(kObject).empty() || supply.items().front().is_shared ||
      scenario.threads.size() < 2 || destructor == model.operations.end() ||
      needs_more_than_destructor(model))
    return false;
  Step step = {static_cast<uint32_t>(destructor - model.operations.begin()), supply.items().front().id};
  auto thread = std::ranges::find_if(scenario.threads, [&](const std::vector<Step>& calls) {
    return subject_.contract().of(calls.back().operation).allows_destruction;
  });
  if (thread == scenario.threads.end()) {
    thread = scenario.threads.end() - 1;
    for (auto other = scenario.threads.begin(); other != thread; ++other)
      step.after.push_back(other->back().id);
  }
  scenario.append(*thread, std::move(step));
  return true;
}

void Composer::construct_in_threads(Scenario& scenario, const std::vector<Step>& constructors,
                                    uint32_t threads) {
  const ClassModel& model = subject_.model();
  const auto destructor = std::ranges::find_if(model.operations, &Operation::destroys_object);
  const bool calls_it =
      random_.chance(0.5) && std::ranges::none_of(model.operations, [](const Operation& operation) {
        return operation.protocol.phase == Phase::SetUp && operation.receiver == kObject;
      });
  for (size_t thread = 0; thread < threads; ++thread) {
    std::vector<Step>& steps = scenario.threads.emplace_back();
    const StepId object = scenario.append(steps, random_.pick(constructors));
    if (calls_it) add_call(scenario, thread, {weighted_method()});
    const Supply supply(model, scenario, thread);
    if (destructor != model.operations.end() && !needs_more_than_destructor(model) &&
        supply.items().size() == 1 && !supply.items().front().is_shared && !supply.items().front().is_ended)
      scenario.append(steps, {static_cast<uint32_t>(destructor - model.operations.begin()), object});
  }
}

std::optional<Scenario> Composer::crossed(const Scenario& state, const Step& call) const {
  const ClassModel& model = subject_.model();
  const std::vector<StepId> objects = Supply(model, state).usable(kObject);
  if (objects.size() != 1 || call.receiver != objects.front()) return std::nullopt;
  Scenario test = state;
  test.append(test.threads.emplace_back(), call);

  const StepId shift = test.next_id();
  Scenario twin = test;
  for_each_step(twin, [&](Step& step) {
    step.id += shift;
    rebind(model, step, [&](const Reference& used) { return used.maker + shift; });
  });
  // Both objects must be there before a callback can name the other.
  test.prefix.insert(test.prefix.begin(), twin.prefix.front());
  test.prefix.insert(test.prefix.end(), twin.prefix.begin() + 1, twin.prefix.end());
  test.threads.push_back(twin.threads.front());
  for (Step& step : test.prefix) {
    for (Value& argument : step.arguments) {
      for (Value& part : argument.parts) {
        for (Step& nested : part.steps) {
          if (nested.receiver != kNoStep) nested.receiver = (nested.receiver + shift) % (2 * shift);
        }
      }
    }
  }
  return test;
}

void Composer::fill_blindly(Scenario& scenario, Shape shape) {
  const std::vector<uint32_t> methods = subject_.model().methods();
  const auto add = [&](std::vector<Step>& calls, uint64_t count, std::optional<size_t> thread) {
    for (int tries = 0; count > 0 && tries < kPlacementTries * 4; ++tries) {
      const Supply supply(subject_.model(), scenario, thread);
      std::optional<Step> call = values_.random_step(random_.pick(methods), supply, random_);
      if (!call) continue;
      scenario.append(calls, std::move(*call));
      subject_.contract().allows(scenario) ? static_cast<void>(--count) : calls.pop_back();
    }
  };
  add(scenario.prefix, random_.below(kMaxPrefixCalls + 1), std::nullopt);
  for (uint32_t thread = 0; thread < shape.threads; ++thread) {
    std::vector<Step>& calls = scenario.threads.emplace_back();
    add(calls, 1 + random_.below(shape.calls), scenario.threads.size() - 1);
    drop_idle_threads(scenario);
  }
}

}  // namespace heddle
