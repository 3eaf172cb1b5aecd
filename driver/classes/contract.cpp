#include "classes/contract.h"

#include <algorithm>
#include <map>
#include <utility>

#include "scenario/order.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {

Contract::Contract(const ClassModel& model, const ClassOptions& options)
    : model_(&model),
      promises_(model.operations.size()),
      consistency_(options.model),
      rules_(options.no_rules) {
  if (options.one_thread.size() > 64) throw Error("a class can have at most 64 --one-thread roles");
  for (size_t role = 0; role < options.one_thread.size(); ++role) {
    for (const uint32_t operation : methods_named(model, options.one_thread[role], "--one-thread")) {
      promises_[operation].roles |= uint64_t{1} << role;
    }
  }
  for (const uint32_t named : methods_named(model, options.setup_only, "--setup-only"))
    promises_[named].setup_only = true;
  for (const uint32_t named : methods_named(model, options.may_fail, "--may-fail"))
    promises_[named].may_fail = true;
  for (const uint32_t named : methods_named(model, options.approximate, "--approximate"))
    promises_[named].approximate = true;
  for (const uint32_t named : methods_named(model, options.destroy_after, "--destroy-after"))
    promises_[named].allows_destruction = true;
  for (const uint32_t method : model.methods()) {
    const Operation& operation = model.operations[method];
    const auto has_parameter = [&](const auto& fits) {
      return std::ranges::any_of(operation.parameters, fits);
    };
    if (options.guesses_contract && rules_.matches(Rule::TryName, operation.name) &&
        !std::exchange(promises_[method].may_fail, true)) {
      note(Rule::TryName, method);
      // Whether there is room may depend on how the calls before it overlapped.
      promises_[method].observes = !has_parameter([](const Parameter& one) { return !one.is_output; });
    }
    if (rules_.has(Rule::TimedLock) &&
        std::ranges::count(model.rules, FiredRule{Rule::LockName, operation.name}) > 0 &&
        has_parameter([](const Parameter& one) { return one.type.purpose == Purpose::Time; }))
      promises_[method].may_fail = true;
    if (options.is_scanned && operation.result == ResultKind::Number && operation.required == 0 &&
        rules_.matches(Rule::CapacityName, operation.name) &&
        !std::exchange(promises_[method].approximate, true))
      note(Rule::CapacityName, method);
    if (promises_[method].approximate ||
        !rules_.matches(Rule::ApproximateName, model.operations[method].name))
      continue;
    promises_[method].approximate = true;
    note(Rule::ApproximateName, method);
  }
}

void Contract::note(Rule rule, uint32_t operation) const {
  const std::scoped_lock lock(mutex_);
  noted_.insert({rule, model_->operations[operation].name});
}

std::set<FiredRule> Contract::noted() const {
  const std::scoped_lock lock(mutex_);
  return noted_;
}

std::vector<uint32_t> methods_named(const ClassModel& model, const std::vector<std::string>& patterns,
                                    const std::string& option) {
  std::vector<uint32_t> named;
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const auto& method) {
      return method_matches(pattern, method.name, method.signature);
    };
    const size_t before = named.size();
    std::vector<std::string> names;
    for (uint32_t method = 0; method < model.operations.size(); ++method) {
      if (model.operations[method].constructs_object() || model.operations[method].destroys_object())
        continue;
      names.push_back(model.operations[method].name);
      if (matches(model.operations[method])) named.push_back(method);
    }
    if (named.size() > before || std::ranges::any_of(model.skipped, matches)) continue;
    throw Error(concat(option, ": ", model.name, " has no method '", pattern, "'; did you mean '",
                       nearest(pattern, names), "'?"));
  }
  return named;
}

bool Contract::may_overlap(uint32_t operation) const {
  const Operation& callee = model_->operations[operation];
  return !promises_[operation].setup_only && !callee.sequential_only && callee.protocol.phase == Phase::Any;
}

bool Contract::keeps_roles(const Scenario& scenario) const {
  uint64_t taken = 0;
  for (const std::vector<Step>& thread : scenario.threads) {
    uint64_t roles = 0;
    for (const Step& call : thread) {
      if (!may_overlap(call.operation)) return false;
      roles |= promises_[call.operation].roles;
    }
    if ((roles & taken) != 0) return false;
    taken |= roles;
  }
  return true;
}

bool Contract::allows(const Scenario& scenario) const {
  return keeps_roles(scenario) && !flaw_of(*model_, scenario) && !misuse_in(*model_, scenario) &&
         keeps_keys_of_handles(scenario);
}

// As in `h = subscribe(topic, callback); unsubscribe(topic, h)`.
bool Contract::keeps_keys_of_handles(const Scenario& scenario) const {
  if (model_->resources.size() == 1 || !uses(Rule::HandleKey)) return true;
  std::map<StepId, const Step*> makers;
  for_each_step(scenario, [&](const Step& step) {
    if (!step.arguments.empty() && model_->operations[step.operation].makes != kNoResource)
      makers[step.id] = &step;
  });
  bool keeps = true;
  for_each_step(scenario, [&](const Step& step) {
    const std::vector<Parameter>& parameters = model_->operations[step.operation].parameters;
    for (size_t index = 1; index < step.arguments.size(); ++index) {
      const Type& type = parameters[index].type;
      const auto maker = type.kind == TypeKind::Resource && type.resource != kObject
                             ? makers.find(step.arguments[index].number)
                             : makers.end();
      if (maker == makers.end() || step.arguments.front() == maker->second->arguments.front()) continue;
      const Parameter& key = model_->operations[maker->second->operation].parameters.front();
      if (key.name.empty() || key.name != parameters.front().name || key.type.kind > TypeKind::String ||
          key.type.spelling != parameters.front().type.spelling)
        continue;
      note(Rule::HandleKey, step.operation);
      keeps = false;
    }
  });
  return keeps;
}

}  // namespace heddle
