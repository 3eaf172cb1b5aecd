#include "classes/composer.h"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

constexpr size_t kMostProbes = 160;
constexpr size_t kMostLooks = 5;
constexpr size_t kMostDrains = 3;
constexpr int kPlacementTries = 8;

uint32_t objects_in(const Scenario& scenario) { return static_cast<uint32_t>(scenario.objects.size()); }

void add_once(std::vector<Call>& calls, Call call) {
  if (std::ranges::find(calls, call) == calls.end()) calls.push_back(std::move(call));
}

void drop_idle_threads(Scenario& scenario) {
  std::erase_if(scenario.threads, [](const std::vector<Call>& thread) { return thread.empty(); });
}

}  // namespace

std::vector<Call> Composer::probes_for(const Scenario& state, bool first_visit) {
  const ClassModel& model = subject_.model();
  std::vector<Call> calls;
  for (const uint32_t method : model.methods()) {
    if (!habits_.is_worth_calling(method)) continue;
    const bool takes_values = !model.operations[method].parameters.empty();
    for (uint32_t object = 0; object < objects_in(state); ++object) {
      std::vector<Call> own;
      if (first_visit && state.prefix.empty())
        own = values_.plain_calls(method, object, objects_in(state), 2);
      for (int drawn = 0; drawn < (takes_values ? 2 : 1); ++drawn) {
        Call call = drawn == 0 ? values_.random_call(method, objects_in(state), random_)
                               : related_call(method, state);
        if (drawn == 0 && random_.chance(0.7)) make_distinct(call, state);
        call.object = model.operations[method].kind == OperationKind::Static ? 0 : object;
        own.push_back(std::move(call));
      }
      for (Call& call : own) add_once(calls, std::move(call));
    }
  }
  std::erase_if(calls, [&](const Call& call) {
    if (!model.operations[call.operation].uses_handle()) return false;
    Scenario longer = state;
    longer.prefix.push_back(call);
    return !is_complete(model, longer);
  });
  if (calls.size() > kMostProbes) {
    random_.shuffle(calls);
    calls.resize(kMostProbes);
  }
  return calls;
}

uint32_t Composer::weighted_method() {
  const std::vector<uint32_t> methods = subject_.model().methods();
  uint32_t chosen = methods.front();
  uint64_t total = 0;
  for (const uint32_t method : methods) {
    const uint32_t weight = habits_.weight(method);
    total += weight;
    if (weight > 0 && random_.below(total) < weight) chosen = method;
  }
  return chosen;
}

// One that shares an argument with a call that the scenario has, if the types allow.
Call Composer::related_call(uint32_t operation, const Scenario& scenario) {
  Call call = values_.random_call(operation, objects_in(scenario), random_);
  if (call.arguments.empty()) return call;
  std::vector<const Call*> others;
  for (const Call& other : scenario.prefix) others.push_back(&other);
  for (const std::vector<Call>& thread : scenario.threads) {
    for (const Call& other : thread) others.insert(others.end(), 2, &other);
  }
  for (int tries = 0; tries < 3 && !others.empty(); ++tries) {
    if (values_.collide(call, *random_.pick(others), random_)) break;
  }
  return call;
}

// The pool's keys are few, so that calls collide. But only keys that differ fill a table.
void Composer::make_distinct(Call& call, const Scenario& scenario) const {
  if (call.arguments.empty()) return;
  const Type& type = subject_.model().operations[call.operation].parameters.front().type;
  if (type.purpose != Purpose::Key && type.purpose != Purpose::Payload) return;
  if (type.kind != TypeKind::Integer && type.kind != TypeKind::String) return;
  const std::vector<Call> others = all_calls(subject_.model(), scenario);
  Value& value = call.arguments.front();
  const auto has_it = [&](const Call& other) {
    return !other.arguments.empty() && other.arguments.front() == value;
  };
  for (char rank = 0; rank < 26 && std::ranges::any_of(others, has_it); ++rank) {
    if (type.kind == TypeKind::Integer) value.number = rank + 1;
    if (type.kind == TypeKind::String) value.text = std::string(1, static_cast<char>('a' + rank));
  }
}

std::vector<uint32_t> Composer::theme_of(const Scenario& scenario) {
  std::vector<uint32_t> theme;
  for (const std::vector<Call>& thread : scenario.threads) {
    for (const Call& call : thread) theme.push_back(call.operation);
  }
  while (theme.size() < 2 || random_.chance(0.4)) theme.push_back(weighted_method());
  return theme;
}

bool Composer::add_call(Scenario& scenario, size_t thread, const std::vector<uint32_t>& theme) {
  std::vector<Call>& calls = scenario.threads[thread];
  for (int tries = 0; tries < kPlacementTries; ++tries) {
    const uint32_t method = tries < kPlacementTries / 2 ? random_.pick(theme) : weighted_method();
    if (habits_.weight(method) == 0) continue;
    Call call = random_.chance(0.3) ? related_call(method, scenario)
                                    : values_.random_call(method, objects_in(scenario), random_);
    if (random_.chance(0.3)) make_distinct(call, scenario);
    const auto place = static_cast<ptrdiff_t>(random_.below(calls.size() + 1));
    calls.insert(calls.begin() + place, std::move(call));
    if (subject_.contract().allows(scenario)) return true;
    calls.erase(calls.begin() + place);
  }
  return false;
}

void Composer::fill(Scenario& scenario, Shape shape) {
  const std::vector<uint32_t> theme = theme_of(scenario);
  scenario.threads.resize(shape.threads);
  const uint64_t longest = random_.below(shape.threads);
  for (size_t thread = 0; thread < shape.threads; ++thread) {
    const uint64_t length = thread == longest ? shape.calls : 1 + random_.below(shape.calls);
    while (scenario.threads[thread].size() < length && add_call(scenario, thread, theme)) {
    }
  }
  drop_idle_threads(scenario);
}

void Composer::mutate(Scenario& scenario, Shape most) {
  scenario.suffix.clear();
  const std::vector<uint32_t> theme = theme_of(scenario);
  const bool may_widen = scenario.threads.size() < most.threads;
  if (scenario.threads.empty() || (may_widen && random_.chance(0.2))) scenario.threads.emplace_back();
  const size_t thread =
      scenario.threads.back().empty() ? scenario.threads.size() - 1 : random_.below(scenario.threads.size());
  std::vector<Call>& calls = scenario.threads[thread];
  if (calls.size() >= most.calls || (!calls.empty() && random_.chance(0.3))) {
    calls.erase(calls.begin() + static_cast<ptrdiff_t>(random_.below(calls.size())));
  }
  add_call(scenario, thread, theme);
  drop_idle_threads(scenario);
}

void Composer::observe(Scenario& scenario) {
  const ClassModel& model = subject_.model();
  scenario.suffix.clear();
  std::vector<Call> looks;
  std::vector<uint32_t> drains;
  for (const uint32_t method : model.methods()) {
    if (!habits_.is_safe_observer(method) || model.operations[method].uses_handle()) continue;
    if (habits_.of(method).writes && !model.operations[method].is_const) {
      drains.push_back(method);
      continue;
    }
    const bool varies = !model.operations[method].parameters.empty() || scenario.objects.size() > 1;
    for (int drawn = 0; drawn < (varies ? 2 : 1); ++drawn) add_once(looks, related_call(method, scenario));
  }
  random_.shuffle(looks);
  looks.resize(std::min(looks.size(), kMostLooks));
  for (const uint32_t invariant : model.of_kind(OperationKind::Invariant)) {
    for (uint32_t object = 0; object < objects_in(scenario); ++object)
      looks.push_back({invariant, object, {}});
  }
  scenario.suffix = std::move(looks);
  if (drains.empty()) return;
  const uint32_t drain = random_.pick(drains);
  for (uint64_t left = 1 + random_.below(kMostDrains); left > 0; --left) {
    scenario.suffix.push_back(related_call(drain, scenario));
  }
}

void Composer::fill_blindly(Scenario& scenario, Shape shape) {
  const std::vector<uint32_t> methods = subject_.model().methods();
  const auto add = [&](std::vector<Call>& calls, uint64_t count) {
    for (int tries = 0; calls.size() < count && tries < kPlacementTries * 4; ++tries) {
      calls.push_back(values_.random_call(random_.pick(methods), objects_in(scenario), random_));
      if (!subject_.contract().allows(scenario)) calls.pop_back();
    }
  };
  add(scenario.prefix, random_.below(kMaxPrefixCalls + 1));
  scenario.threads.resize(shape.threads);
  for (std::vector<Call>& thread : scenario.threads) add(thread, 1 + random_.below(shape.calls));
  drop_idle_threads(scenario);
}

}  // namespace heddle
