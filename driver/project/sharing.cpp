#include "project/sharing.h"

#include <llvm/ADT/STLExtras.h>

#include "config/rules.h"

namespace heddle {
namespace {

Sign sign_of_effects(EffectSet effects) {
  if ((effects & kLocks) != 0) return Sign::Locks;
  if ((effects & kWaits) != 0) return Sign::Waits;
  if ((effects & kAtomics) != 0) return Sign::Atomics;
  return (effects & kThreads) != 0 ? Sign::Threads : Sign::None;
}

// It leaves a lock taken, or gives one back, for its caller.
EffectSet lasting_locks(EffectSet effects, const FunctionFacts& function) {
  const EffectSet locks = effects & (kLocks | kUnlocks);
  return locks != (kLocks | kUnlocks) || (function.is_constructor && fits(Rule::LibraryGuard, function.name))
             ? locks
             : 0;
}

// A spin lock shows only atomics, so its name must tell.
EffectSet as_named(EffectSet effects, const FunctionFacts& function) {
  if ((effects & (kAtomics | kWaits)) == 0 || function.is_constructor || function.is_destructor)
    return effects;
  if (fits(Rule::UnlockName, function.name)) return (effects & ~kLocks) | kUnlocks;
  return fits(Rule::LockName, function.name) ? (effects & ~kUnlocks) | kLocks : effects;
}

bool share_a_file(const FunctionFacts& one, const FunctionFacts& other) {
  return !one.bodies.empty() && !other.bodies.empty() && one.bodies.front().file == other.bodies.front().file;
}

}  // namespace

const char* sign_text(Sign sign) {
  switch (sign) {
    case Sign::Locks: return "it locks";
    case Sign::Comment: return "its comment says that it is thread-safe";
    case Sign::Annotation: return "it has thread-safety annotations";
    case Sign::Waits: return "it waits or notifies";
    case Sign::Atomics: return "it uses atomics";
    case Sign::Threads: return "it starts a thread";
    case Sign::Implementation: return "an implementation of it synchronises";
    case Sign::Delegation: return "it hands its work to code that synchronises";
    case Sign::None: break;
  }
  return "it was named";
}

Sharing::Sharing(const ProjectIndex& index) : index_(index) {
  for (const auto& [key, function] : index.functions()) {
    if (!function.is_member && !is_source(function.header)) modules_[function.header].push_back(&function);
  }
}

bool Sharing::is_helper_of(const FunctionFacts& caller, const FunctionFacts& callee) const {
  if (callee.owner == caller.owner && callee.is_member) return true;
  if (!callee.is_member)
    return callee.owner.empty() || callee.owner == caller.owner || is_source(callee.header);
  const ClassFacts* own = index_.find_class(caller.owner);
  // A nested class is part of the implementation.
  return own != nullptr &&
         (callee.owner.starts_with(own->key + "::") || llvm::is_contained(own->bases, callee.owner));
}

void Sharing::add_call(const FunctionFacts& caller, const FunctionFacts& callee, Root target,
                       Summary& summary) {
  const Summary& theirs = summary_of(callee);
  summary.effects.add(target, lasting_locks(theirs.effects.self, callee));
  summary.effects.global |= lasting_locks(theirs.effects.global, callee);
  // The project's own semaphore or condition variable.
  if (callee.name == "wait" || callee.name == "Wait")
    summary.effects.add(target, theirs.effects.self & kWaits);
  // Copying a counted pointer is no sign of anything.
  if (callee.is_constructor || callee.is_destructor) return;
  if (!is_helper_of(caller, callee)) {
    summary.handovers.insert({&callee, target});
    return;
  }
  summary.effects.add(target, theirs.effects.self);
  const bool is_near = callee.is_member || share_a_file(caller, callee);
  if (is_near) {
    summary.effects.global |= theirs.effects.global;
  } else {
    summary.handovers.insert({&callee, Root::Other});
  }
  for (const auto& [further, their_target] : theirs.handovers) {
    if (their_target == Root::Self || is_near)
      summary.handovers.insert({further, their_target == Root::Self ? target : their_target});
  }
}

const Sharing::Summary& Sharing::summary_of(const FunctionFacts& function) {
  const auto [known, is_new] = summaries_.try_emplace(&function);
  if (!is_new) return known->second;
  Summary summary = {function.effects, {}};
  for (const CallFacts& call : function.calls) {
    // What a derived class does in a virtual method is its own affair.
    if (const FunctionFacts* callee = index_.function(call.callee))
      add_call(function, *callee, call.target, summary);
  }
  summary.effects = {as_named(summary.effects.self, function), as_named(summary.effects.global, function)};
  return known->second = std::move(summary);
}

bool Sharing::is_shared(const FunctionFacts& function) {
  const ClassFacts* owner = index_.find_class(function.owner);
  if (owner != nullptr && of_class(*owner) != Sign::None) return true;
  return !function.is_member && modules_.contains(function.header) &&
         of_module(function.header) != Sign::None;
}

Sharing::Tally Sharing::tally(const std::vector<const FunctionFacts*>& functions, bool is_module) {
  Tally tally;
  for (const FunctionFacts* function : functions) {
    const Summary& summary = summary_of(*function);
    const bool is_global = is_module || function->is_static;
    const EffectSet effects = is_global ? summary.effects.global : summary.effects.self;
    bool writes = (effects & kWrites) != 0;
    bool hands_over = false;
    for (const auto& [callee, target] : summary.handovers) {
      const bool is_ours = is_global ? target == Root::Global || callee->owner.empty() || callee->is_static
                                     : target == Root::Self;
      if (!is_ours) continue;
      if (is_shared(*callee)) {
        hands_over = true;
      } else if (target != Root::Other) {
        writes |= llvm::any_of(index_.callees({callee->key, target, true}), [&](const FunctionFacts* one) {
          return (summary_of(*one).effects.self & kWrites) != 0;
        });
      }
    }
    // A global lock may guard the objects' own state too.
    const bool locks = ((effects | summary.effects.global) & kLocks) != 0;
    ++tally.functions;
    if (locks || (!writes && (hands_over || (effects & kSynchronises) != 0))) {
      ++tally.safe;
    } else if (writes) {
      ++tally.writers;
    }
  }
  return tally;
}

std::vector<const FunctionFacts*> Sharing::interface_of(const ClassFacts& one) const {
  std::vector<const FunctionFacts*> interface;
  if (!one.has_methods) {
    llvm::copy_if(index_.members(one.key), std::back_inserter(interface), [](const FunctionFacts* function) {
      return !function->is_member && !is_source(function->header);
    });
    return interface;
  }
  std::vector<const ClassFacts*> classes = index_.bases(one);
  classes.insert(classes.begin(), &one);
  std::set<std::string> names;
  for (const ClassFacts* part : classes) {
    for (const std::string& key : part->methods) {
      const FunctionFacts* method = index_.function(key);
      if (method != nullptr && names.insert(method->name).second) interface.push_back(method);
    }
  }
  return interface;
}

bool Sharing::has_unlock(const ClassFacts& one) const {
  return llvm::any_of(interface_of(one),
                      [](const auto* method) { return fits(Rule::UnlockName, method->name); });
}

bool Sharing::is_guard(const ClassFacts& one) {
  return llvm::any_of(index_.members(one.key), [&](const FunctionFacts* function) {
    return function->is_constructor &&
           (lasting_locks(summary_of(*function).effects.self, *function) & kLocks) != 0;
  });
}

Sign Sharing::own_sign(const ClassFacts& one, const std::vector<const FunctionFacts*>& interface) {
  const bool is_facade =
      llvm::all_of(interface, [](const FunctionFacts* method) { return method->is_static; });
  EffectSet effects = 0;
  for (const FunctionFacts* function : index_.members(one.key)) {
    if (function->is_member != one.has_methods || function->is_destructor) continue;
    const Effects own = summary_of(*function).effects;
    effects |= function->is_constructor ? own.self & kThreads : is_facade ? own.global : own.self;
  }
  // An inherited count of references says nothing of the rest.
  for (const FunctionFacts* method : interface)
    effects |= summary_of(*method).effects.self & (method->is_static ? 0 : kLocks);
  return sign_of_effects(effects);
}

Sign Sharing::decide_class(const ClassFacts& one) {
  std::vector<const FunctionFacts*> interface = interface_of(one);
  if (interface.empty() || is_guard(one)) return Sign::None;
  Sign sign = own_sign(one, interface);
  // The comment of a lock that does nothing speaks of the classes that it is given to.
  if (sign == Sign::None && has_unlock(one)) return Sign::None;
  // A comment that denies safety may be about some of the methods of a class that locks.
  if (one.claim == Claim::Unsafe && sign != Sign::Locks) return Sign::None;
  if (one.claim == Claim::Safe) sign = std::min(sign, Sign::Comment);
  if (one.claim == Claim::Annotated) sign = std::min(sign, Sign::Annotation);
  if (sign != Sign::None) return sign;
  if (one.is_abstract && llvm::any_of(index_.derived(one), [&](const ClassFacts* derived) {
        return !derived->is_abstract && own_sign(*derived, interface_of(*derived)) != Sign::None;
      }))
    return Sign::Implementation;
  // What it inherits speaks for its base.
  std::erase_if(interface, [&](const FunctionFacts* method) { return method->owner != one.key; });
  const auto [functions, safe, writers] = tally(interface, false);
  return safe > writers && 2 * safe >= functions ? Sign::Delegation : Sign::None;
}

Sign Sharing::of_class(const ClassFacts& one) {
  const auto [known, is_new] = signs_.try_emplace(one.key, Sign::None);
  return is_new ? known->second = decide_class(one) : known->second;
}

Sign Sharing::of_module(const std::string& header) {
  const auto [known, is_new] = signs_.try_emplace(header, Sign::None);
  if (!is_new || !modules_.contains(header)) return known->second;
  EffectSet effects = 0;
  // The function that makes a handle may well count them.
  for (const FunctionFacts* function : modules_[header]) {
    if (function->makes.empty()) effects |= summary_of(*function).effects.global;
  }
  const auto [functions, safe, writers] = tally(modules_[header], true);
  const Sign sign = sign_of_effects(effects);
  // One call of a shared module is a use of it, and no facade.
  return known->second = sign != Sign::None                                             ? sign
                         : safe > std::max<size_t>(writers, 1) && 2 * safe >= functions ? Sign::Delegation
                                                                                        : Sign::None;
}

std::set<const FunctionFacts*> Sharing::run_in_threads() const {
  // A function that gives work to a thread starts one, or calls one that does, as a pool's constructor.
  const auto is_starter = [&](const FunctionFacts* function) {
    return function != nullptr &&
           (function->starts_threads ||
            (!function->owner.empty() && llvm::any_of(index_.members(function->owner),
                                                      [](const auto* one) { return one->starts_threads; })));
  };
  std::vector<const FunctionFacts*> roots;
  for (const auto& [key, function] : index_.functions()) {
    if (!function.starts_threads && llvm::none_of(function.calls, [&](const CallFacts& call) {
          return is_starter(index_.function(call.callee));
        }))
      continue;
    for (const CallFacts& call : function.calls) {
      if (call.is_deferred) llvm::append_range(roots, index_.callees(call));
    }
  }
  return index_.reached_from(std::move(roots));
}

}  // namespace heddle
