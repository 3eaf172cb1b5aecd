#include "classes/lift/lift.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "classes/lift/arguments.h"
#include "classes/lift/class_code.h"
#include "classes/lift/handles.h"
#include "classes/lift/past_steps.h"
#include "classes/lift/site_bridge.h"
#include "explore/names.h"
#include "scenario/edit.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

// The function that an Entry site belongs to.
struct Callee {
  std::string name;
  std::string owner;  // Its class, unqualified.
  uint32_t line = 0;
  bool is_member = false;
  bool is_nested = false;  // It was inlined into the class's own code.
};

struct LiftedCall {
  Step call;
  ThreadId thread = 0;
  bool has_steps = false;
  bool cut_short = false;
};

struct LiveObject {
  uint32_t size;
  StepId id;
};

RecordedValue pointer_to_receiver(const RecordedCall& call) {
  RecordedValue pointer;
  pointer.kind = ShapeKind::Pointer;
  pointer.number = static_cast<int64_t>(call.receiver);
  pointer.parts.emplace_back();
  return pointer;
}

class Lifter {
 public:
  Lifter(const ClassUnderTest& subject, const Response& traced, const SiteTable& sites)
      : subject_(subject),
        model_(subject.model()),
        traced_(traced),
        sites_(sites),
        code_(model_),
        bridge_(sites, subject.sites()),
        decoder_(model_, [this](ResourceId resource, const RecordedValue& value) {
          return maker_of(resource, value);
        }) {
    for (const ContextNode& node : traced.trace.contexts) {
      context_is_inside_.push_back(context_is_inside_[node.caller] || is_inside(node.site));
    }
  }

  LiftedTest as_test(const std::vector<SiteIdentity>& points) {
    follow_trace();
    if (calls_.empty()) {
      throw Error(concat("the program made no call on ", model_.name,
                         " that could be recorded; check --class, and build the program with full debug "
                         "information (-g)"));
    }
    result_.owns_threads = !own_threads_.empty();
    result_.points = bridge_.translate_points(points);
    arrange();
    return std::move(result_);
  }

  std::vector<Step> in_order() {
    follow_trace();
    std::vector<Step> steps = std::move(result_.draft.scenario.prefix);
    for (LiftedCall& call : calls_) {
      call.call.after.clear();
      if (!call.cut_short) steps.push_back(std::move(call.call));
    }
    std::ranges::sort(steps, {}, &Step::id);
    return steps;
  }

 private:
  void follow_trace() {
    const Trace& trace = traced_.trace;
    const std::vector<TracedStep> steps = steps_of(traced_);
    auto step = steps.begin();
    auto call = trace.calls.begin();
    for (size_t index = 0; index <= trace.events.size(); ++index) {
      for (; call != trace.calls.end() && call->event == index; ++call) enter(*call);
      const bool starts_step = step != steps.end() && step->event == index;
      if (index < trace.events.size()) follow(trace.events[index], starts_step ? &*step++ : nullptr);
    }
    close_running_calls();
  }

  bool is_inside(SiteId site) {
    const auto [entry, is_new] = site_is_inside_.try_emplace(site);
    if (is_new) entry->second = code_.frame_in(sites_.frames(site)) != nullptr;
    return entry->second;
  }

  const Callee& callee_at(SiteId site) {
    const auto [entry, is_new] = callees_.try_emplace(site);
    const Stack frames = is_new ? sites_.frames(site) : Stack();
    if (frames.empty()) return entry->second;
    const Frame& own = frames.front();
    const std::vector<std::string> parts = split(qualified_name(own.function), ':');
    return entry->second = {unqualified_name(own.function), parts.size() < 2 ? "" : parts[parts.size() - 2],
                            own.line, code_.is_member(own.function),
                            code_.frame_in(Stack(frames.begin() + 1, frames.end())) != nullptr};
  }

  // A base's method may be given an address inside the object.
  std::optional<StepId> object_at(uint64_t address) const {
    auto after = live_.upper_bound(address);
    if (after == live_.begin()) return std::nullopt;
    const auto& [start, object] = *--after;
    return address - start < std::max(object.size, 1U) ? std::optional(object.id) : std::nullopt;
  }

  std::optional<StepId> maker_of(ResourceId resource, const RecordedValue& value) {
    if (resource == kObject) return object_at(identity_of(value));
    if (model_.resources[resource].kind != Resource::Kind::Struct)
      return handles_.maker_of(resource, value, thread_, true);
    const auto maker = std::ranges::find(model_.operations, resource, &Operation::makes);
    if (maker == model_.operations.end()) return std::nullopt;
    const auto [entry, is_new] = structs_.try_emplace({resource, identity_of(value)});
    if (is_new) entry->second = declare({static_cast<uint32_t>(maker - model_.operations.begin())});
    return entry->second;
  }

  // Whichever thread has constructed it, that now happens first.
  StepId declare(Step constructor) {
    constructor.id = ++last_id_;
    result_.draft.scenario.prefix.push_back(std::move(constructor));
    return last_id_;
  }

  StepId add_object(const RecordedCall& recorded, std::optional<Step> constructor) {
    const std::vector<uint32_t> constructors = model_.constructors();
    if (constructors.empty()) return kNoStep;
    if (!constructor) {
      const uint32_t plainest = *std::ranges::min_element(
          constructors, {}, [&](uint32_t operation) { return model_.operations[operation].required; });
      constructor = plain_steps(model_, plainest, {}, kNoStep, 1).at(0);
      if (!constructor->arguments.empty()) result_.generated.insert(model_.operations[plainest].signature);
    }
    return (live_[recorded.receiver] = {recorded.receiver_size, declare(std::move(*constructor))}).id;
  }

  // An object may come from a factory, or from an initialiser that ran before the trace began.
  StepId receiver_of(const RecordedCall& recorded) {
    if (const std::optional<StepId> known = object_at(recorded.receiver)) return *known;
    std::optional<Step> constructor;
    if (!factory_calls_.empty()) {
      constructor = std::move(factory_calls_.front());
      factory_calls_.pop_front();
    }
    return add_object(recorded, std::move(constructor));
  }

  // Among overloads: the one that lies at the callee's line, takes every argument, and captures the most.
  std::optional<Step> decode(const Callee& callee, std::span<const RecordedValue> arguments,
                             auto is_eligible) {
    std::optional<Step> best;
    std::vector<std::string> generated;
    std::tuple<bool, size_t, ptrdiff_t> best_rank;
    for (uint32_t index = 0; index < model_.operations.size(); ++index) {
      const Operation& operation = model_.operations[index];
      std::optional<DecodedArguments> decoded =
          is_eligible(operation) ? decoder_.decode(operation, arguments) : std::nullopt;
      if (!decoded) continue;
      const std::tuple rank(
          operation.source.first_line <= callee.line && callee.line <= operation.source.last_line,
          decoded->values.size(), -std::ssize(decoded->generated));
      if (best && rank <= best_rank) continue;
      best = Step{index, kNoStep, std::move(decoded->values)};
      best_rank = rank;
      generated = std::move(decoded->generated);
    }
    for (const std::string& parameter : generated)
      result_.generated.insert(concat(callee.name, '.', parameter));
    return best;
  }

  // A method of what an earlier call returned, such as the end of a lease.
  std::optional<Step> decode_use_of_handle(const Callee& callee, const RecordedCall& recorded) {
    if (model_.resources.size() == 1) return std::nullopt;
    std::optional<Step> call = decode(callee, recorded.arguments, [&](const Operation& operation) {
      return operation.name == callee.name && operation.receiver != kObject &&
             operation.receiver != kNoResource &&
             (operation.kind == OperationKind::Destructor ||
              ("::" + operation.qualified_name).ends_with(concat("::", callee.owner, "::", callee.name)));
    });
    if (!call) return std::nullopt;
    const Operation& operation = model_.operations[call->operation];
    const bool destroys = operation.kind == OperationKind::Destructor;
    const auto find = [&](const RecordedValue& value) {
      return handles_.maker_of(operation.receiver, value, thread_, !destroys);
    };
    RecordedValue content;
    content.bytes = recorded.receiver_bytes;
    std::optional<StepId> maker = find(content);
    // Through a smart pointer.
    if (!maker) maker = find(pointer_to_receiver(recorded));
    // A method may have changed it. But what is destroyed with another value has mostly been moved from.
    const auto earlier = handles_by_address_.find({operation.receiver, recorded.receiver});
    if (!maker && !destroys && earlier != handles_by_address_.end()) maker = earlier->second;
    if (!maker && !destroys) result_.unmatched.insert(callee.name);
    if (!maker) return std::nullopt;
    call->receiver = handles_by_address_[{operation.receiver, recorded.receiver}] = *maker;
    return call;
  }

  std::optional<Step> decode_member(const Callee& callee, const RecordedCall& recorded) {
    if (callee.name == callee.owner) {
      add_object(recorded, decode(callee, recorded.arguments, std::mem_fn(&Operation::constructs_object)));
      return std::nullopt;
    }
    const auto is_named = [&](const Operation& operation) {
      return operation.name == callee.name &&
             (operation.receiver == kObject || operation.receiver == kNoResource);
    };
    const auto named = std::ranges::find_if(model_.operations, is_named);
    const bool is_known = named != model_.operations.end();
    if (callee.name.starts_with('~') || (is_known && named->destroys_object())) {
      live_.erase(recorded.receiver);
      return std::nullopt;
    }
    std::vector<RecordedValue> arguments = recorded.arguments;
    const bool takes_object =
        !is_known || named->receiver == kObject || named->may_use_accessor || named->constructs_object();
    // The first parameter of a C function may be a pointer to anything.
    if (!takes_object && recorded.receiver != 0)
      arguments.insert(arguments.begin(), pointer_to_receiver(recorded));
    const bool has_receiver = recorded.receiver != 0 && is_known && named->receiver == kObject;
    const StepId object = has_receiver ? receiver_of(recorded) : kNoStep;
    std::optional<Step> call = decode(callee, arguments, is_named);
    if (!call)
      (is_known && named->handle() != kNoResource ? result_.unmatched : result_.left_out).insert(callee.name);
    if (!call) return std::nullopt;
    if (model_.operations[call->operation].receiver == kObject) call->receiver = object;
    if (!model_.operations[call->operation].constructs_object()) return call;
    if (!model_.is_singleton) factory_calls_.push_back(std::move(*call));
    return std::nullopt;
  }

  void note_uses(Step& call) {
    for_each_reference(model_, Step(call), [&](const Reference& used) {
      if (used.resource == kObject) return;
      if (used.use == HandleUse::Ends) {
        for (const StepId user : handles_.end(used.maker, thread_)) {
          if (std::ranges::none_of(running_,
                                   [&](const auto& entry) { return calls_[entry.second].call.id == user; }))
            call.after.push_back(user);
        }
      }
      handles_.use(used.maker, call.id, thread_);
    });
  }

  void note_result(const Callee& callee, const RecordedCall& recorded) {
    const auto last = last_call_.extract(recorded.thread);
    if (!last || recorded.arguments.empty()) return;
    const Step& call = calls_[last.mapped()].call;
    const Operation& operation = model_.operations[call.operation];
    if (operation.name == callee.name && operation.makes != kNoResource)
      handles_.add(operation.makes, recorded.arguments.front(), call.id, recorded.thread);
  }

  void enter(const RecordedCall& recorded) {
    const Callee& callee = callee_at(recorded.site);
    if (callee.name == callee.owner) decoder_.note_constructor(callee.owner, recorded);
    if (callee.is_nested || context_is_inside_[recorded.context] || own_threads_.contains(recorded.thread))
      return;
    if (recorded.is_return) return note_result(callee, recorded);
    thread_ = recorded.thread;
    const bool is_member = callee.is_member && !recorded.receiver_is_local;
    std::optional<Step> call =
        is_member ? decode_member(callee, recorded) : decode_use_of_handle(callee, recorded);
    if (is_member || call) {
      close_call(recorded.thread);
      last_call_.erase(recorded.thread);
    }
    if (!call) return;
    call->id = ++last_id_;
    note_uses(*call);
    running_[recorded.thread] = last_call_[recorded.thread] = calls_.size();
    calls_.push_back({std::move(*call), recorded.thread});
    steps_.push_back({kUnreachedPlace, static_cast<uint32_t>(calls_.size() - 1), 0});
  }

  void follow(const Event& event, const TracedStep* step) {
    const bool inside = context_is_inside_[event.context] || is_inside(event.site);
    if (event.kind == EventKind::Create && inside) own_threads_.insert(event.value);
    if (event.kind == EventKind::Create && !inside) own_threads_.erase(event.value);
    const auto running = running_.find(event.thread);
    if (running == running_.end()) return;
    if (!inside) return close_call(event.thread);
    LiftedCall& call = calls_[running->second];
    call.cut_short |= event.kind == EventKind::Throw;
    if (step == nullptr) return;
    call.has_steps = true;
    steps_.push_back({bridge_.place_of(event.site), running->second, step->disturbances});
  }

  void close_call(ThreadId thread) { running_.erase(thread); }

  void close_running_calls() {
    const Outcome& outcome = traced_.outcomes.front();
    const auto hold_back = [&](ThreadId thread, const std::vector<SiteId>& stack) {
      const auto running = running_.extract(thread);
      if (!running || std::ranges::none_of(stack, [&](SiteId site) { return is_inside(site); })) return;
      calls_[running.mapped()].cut_short = calls_[running.mapped()].has_steps = true;
      unfinished_.push_back({kUnreachedPlace, running.mapped(), 0});
    };
    hold_back(outcome.thread, outcome.stack);
    for (size_t thread = 0; thread < traced_.trace.threads.size(); ++thread) {
      hold_back(thread, traced_.trace.threads[thread].stack);
    }
  }

  // The main thread's calls before those of the others are the prefix, and those after them the suffix.
  // A test has no suffix while a thread is stuck.
  void split_by_thread(Scenario& scenario) const {
    const auto is_concurrent = [&](const PastStep& step) { return calls_[step.track].thread != 0; };
    const auto first = std::ranges::find_if(steps_, is_concurrent);
    const auto last = std::find_if(steps_.rbegin(), steps_.rend(), is_concurrent).base();
    // The main thread may be in the middle of a call when the first of the others begins.
    const auto resumed = std::find_if_not(first, steps_.end(), is_concurrent);
    const std::optional<uint32_t> overlapping =
        resumed == steps_.end() ? std::nullopt : std::optional(resumed->track);
    std::map<ThreadId, std::vector<Step>> threads;
    for (auto step = steps_.begin(); step != steps_.end(); ++step) {
      if (step->place != kUnreachedPlace) continue;
      const LiftedCall& call = calls_[step->track];
      const bool alone = first == steps_.end();
      if (step < first && !alone && step->track != overlapping) {
        if (!call.cut_short) scenario.prefix.push_back(call.call);
      } else if (step >= last && !alone && std::ranges::none_of(unfinished_, is_concurrent)) {
        scenario.suffix.push_back(call.call);
      } else if (subject_.contract().may_overlap(call.call.operation)) {
        threads[call.thread].push_back(call.call);
      }
    }
    for (auto& [thread, calls] : threads) scenario.threads.push_back(std::move(calls));
  }

  void arrange() {
    Scenario& scenario = result_.draft.scenario;
    if (scenario.prefix.empty()) add_object({}, std::nullopt);
    split_by_thread(scenario);
    repair(model_, scenario);
    drop_unused_objects(model_, scenario);
    for (const LiftedCall& call : calls_) {
      if (call.cut_short) result_.cut_short.insert(call.call.id);
    }

    // A call without a scheduling point gets one from the harness, and takes it where it began.
    std::erase_if(steps_, [&](const PastStep& step) {
      return step.place == kUnreachedPlace && calls_[step.track].has_steps;
    });
    for (PastStep& step : steps_) step.place = step.place == kUnreachedPlace ? 0 : step.place;
    steps_.insert(steps_.end(), unfinished_.begin(), unfinished_.end());
    std::set<StepId> concurrent;
    for (const std::vector<Step>& thread : scenario.threads) {
      for (const Step& step : thread) concurrent.insert(step.id);
    }
    for (const PastStep& step : steps_) {
      const StepId id = calls_[step.track].call.id;
      if (concurrent.contains(id)) result_.draft.past_steps.push_back({step.place, id, step.disturbances});
    }
  }

  const ClassUnderTest& subject_;
  const ClassModel& model_;
  const Response& traced_;
  const SiteTable& sites_;
  ClassCode code_;
  SiteBridge bridge_;
  ArgumentDecoder decoder_;
  std::map<SiteId, bool> site_is_inside_;
  std::vector<bool> context_is_inside_ = {false};
  std::map<SiteId, Callee> callees_;

  std::map<uint64_t, LiveObject> live_;
  std::deque<Step> factory_calls_;  // Whose objects have yet to be used.
  std::set<ThreadId> own_threads_;  // Started by the class.
  std::map<ThreadId, uint32_t> running_;
  std::map<ThreadId, uint32_t> last_call_;  // Until it has returned something.
  HandleTracker handles_;
  std::map<std::pair<ResourceId, uint64_t>, StepId> handles_by_address_;
  std::map<std::pair<ResourceId, uint64_t>, StepId> structs_;
  ThreadId thread_ = 0;  // Of the call that is being decoded.
  StepId last_id_ = kNoStep;
  std::vector<LiftedCall> calls_;
  std::vector<PastStep>
      steps_;  // Tracks index calls_. Until the end, kUnreachedPlace marks where a call begins.
  std::vector<PastStep> unfinished_;
  LiftedTest result_;
};

}  // namespace

LiftedTest lift(const ClassUnderTest& subject, const Response& traced, const SiteTable& sites,
                const std::vector<SiteIdentity>& points) {
  return Lifter(subject, traced, sites).as_test(points);
}

std::vector<Step> lift_in_order(const ClassUnderTest& subject, const Response& traced,
                                const SiteTable& sites) {
  return Lifter(subject, traced, sites).in_order();
}

}  // namespace heddle
