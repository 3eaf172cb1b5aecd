#include "jobs/minimize/lift.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "explore/names.h"
#include "jobs/minimize/arguments.h"
#include "jobs/minimize/class_code.h"
#include "jobs/minimize/footsteps.h"
#include "jobs/minimize/site_bridge.h"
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
  Call call;
  ThreadId thread = 0;
  bool has_steps = false;
  bool cut_short = false;
};

struct LiveObject {
  uint32_t size;
  uint32_t index;
};

class Lifter {
 public:
  Lifter(const ClassUnderTest& subject, const Response& traced, const SiteTable& sites)
      : subject_(subject),
        model_(subject.model()),
        traced_(traced),
        sites_(sites),
        code_(model_),
        bridge_(sites, subject.sites()),
        decoder_(model_, [this](uint64_t address) { return object_at(address); }) {
    for (const ContextNode& node : traced.trace.contexts) {
      context_is_inside_.push_back(context_is_inside_[node.caller] || is_inside(node.site));
    }
  }

  LiftedTest run(const std::vector<SiteIdentity>& points) {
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

 private:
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
  std::optional<uint32_t> object_at(uint64_t address) const {
    auto after = live_.upper_bound(address);
    if (after == live_.begin()) return std::nullopt;
    const auto& [start, object] = *--after;
    return address - start < std::max(object.size, 1U) ? std::optional(object.index) : std::nullopt;
  }

  uint32_t add_object(const RecordedCall& recorded, std::optional<Call> constructor) {
    std::vector<Call>& objects = result_.draft.scenario.objects;
    const auto index = static_cast<uint32_t>(objects.size());
    if (!constructor) {
      const std::vector<uint32_t> constructors = model_.of_kind(OperationKind::Constructor);
      const uint32_t plainest = *std::ranges::min_element(
          constructors, {}, [&](uint32_t operation) { return model_.operations[operation].required; });
      constructor = ValuePool(model_).plain_calls(plainest, index, 1, 1).at(0);
      if (!constructor->arguments.empty()) result_.generated.insert(model_.operations[plainest].signature);
    }
    constructor->object = index;
    objects.push_back(std::move(*constructor));
    live_[recorded.receiver] = {recorded.receiver_size, index};
    return index;
  }

  // An object may come from a factory, or from an initialiser that ran before the trace began.
  uint32_t receiver_of(const RecordedCall& recorded) {
    if (const std::optional<uint32_t> known = object_at(recorded.receiver)) return *known;
    std::optional<Call> constructor;
    if (!factory_calls_.empty()) {
      constructor = std::move(factory_calls_.front());
      factory_calls_.pop_front();
    }
    return add_object(recorded, std::move(constructor));
  }

  // Among overloads: the one that lies at the callee's line, takes every argument, and captures the most.
  std::optional<Call> decode(const Callee& callee, std::span<const RecordedValue> arguments,
                             auto is_eligible) {
    std::optional<Call> best;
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
      best = Call{index, 0, std::move(decoded->values)};
      best_rank = rank;
      generated = std::move(decoded->generated);
    }
    for (const std::string& parameter : generated)
      result_.generated.insert(concat(callee.name, '.', parameter));
    return best;
  }

  // A use of what an earlier call returned, such as the end of a lease.
  std::optional<Call> decode_use_of_handle(const Callee& callee, const RecordedCall& recorded) {
    const auto last = last_object_.find(recorded.thread);
    if (model_.handles.empty() || last == last_object_.end()) return std::nullopt;
    std::vector<RecordedValue> arguments = recorded.arguments;
    arguments.insert(arguments.begin(), RecordedValue());
    std::optional<Call> call = decode(callee, arguments, [&](const Operation& operation) {
      return operation.uses_handle() &&
             operation.signature.find(concat(callee.owner, "::", callee.name, '(')) != std::string::npos;
    });
    if (call) call->object = last->second;
    return call;
  }

  std::optional<Call> decode_member(const Callee& callee, const RecordedCall& recorded) {
    if (callee.name == callee.owner) {
      add_object(recorded, decode(callee, recorded.arguments, [](const Operation& operation) {
                   return operation.kind == OperationKind::Constructor;
                 }));
      return std::nullopt;
    }
    if (callee.name.starts_with('~') || callee.name == model_.operations[model_.destructor()].name) {
      live_.erase(recorded.receiver);
      return std::nullopt;
    }
    const uint32_t object = recorded.receiver == 0 ? 0 : receiver_of(recorded);
    std::optional<Call> call = decode(callee, recorded.arguments, [&](const Operation& operation) {
      return operation.name == callee.name;
    });
    if (!call) result_.left_out.insert(callee.name);
    if (call) call->object = last_object_[recorded.thread] = object;
    if (!call || model_.operations[call->operation].kind != OperationKind::Constructor) return call;
    factory_calls_.push_back(std::move(*call));
    return std::nullopt;
  }

  void enter(const RecordedCall& recorded) {
    const Callee& callee = callee_at(recorded.site);
    if (callee.name == callee.owner) decoder_.note_constructor(callee.owner, recorded);
    if (callee.is_nested || context_is_inside_[recorded.context] || own_threads_.contains(recorded.thread))
      return;
    std::optional<Call> call =
        callee.is_member ? decode_member(callee, recorded) : decode_use_of_handle(callee, recorded);
    if (callee.is_member || call) close_call(recorded.thread);
    if (!call) return;
    running_[recorded.thread] = calls_.size();
    calls_.push_back({std::move(*call), recorded.thread});
    steps_.push_back({kNowhere, static_cast<uint32_t>(calls_.size() - 1), 0});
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
      unfinished_.push_back({kNowhere, running.mapped(), 0});
    };
    hold_back(outcome.thread, outcome.stack);
    for (size_t thread = 0; thread < traced_.trace.threads.size(); ++thread) {
      hold_back(thread, traced_.trace.threads[thread].stack);
    }
  }

  // The main thread's calls before those of the others are the prefix, and those after them the suffix.
  // A test has no suffix while a thread is stuck.
  Arrangement split_by_thread() const {
    const auto is_concurrent = [&](const Footstep& step) { return calls_[step.track].thread != 0; };
    const auto first = std::ranges::find_if(steps_, is_concurrent);
    const auto last = std::find_if(steps_.rbegin(), steps_.rend(), is_concurrent).base();
    // The main thread may be in the middle of a call when the first of the others begins.
    const auto resumed = std::find_if_not(first, steps_.end(), is_concurrent);
    const std::optional<uint32_t> overlapping =
        resumed == steps_.end() ? std::nullopt : std::optional(resumed->track);
    Arrangement arrangement;
    std::map<ThreadId, Items> threads;
    for (auto step = steps_.begin(); step != steps_.end(); ++step) {
      if (step->place != kNowhere) continue;
      const LiftedCall& call = calls_[step->track];
      const bool alone = first == steps_.end();
      if (step < first && !alone && step->track != overlapping) {
        if (!call.cut_short) arrangement.prefix.push_back(step->track);
      } else if (step >= last && !alone && std::ranges::none_of(unfinished_, is_concurrent)) {
        arrangement.suffix.push_back(step->track);
      } else if (subject_.contract().may_overlap(call.call.operation)) {
        threads[call.thread].push_back(step->track);
      }
    }
    for (auto& [thread, calls] : threads) arrangement.threads.push_back(std::move(calls));
    return arrangement;
  }

  void arrange() {
    Scenario& scenario = result_.draft.scenario;
    if (scenario.objects.empty()) add_object({}, std::nullopt);
    std::map<uint32_t, uint32_t> concurrent;
    auto next = static_cast<uint32_t>(scenario.objects.size());
    const auto place = [&](const Items& indices, bool in_thread) {
      std::vector<Call> part;
      for (const uint32_t index : indices) {
        if (calls_[index].cut_short) result_.cut_short.insert(next);
        if (in_thread) concurrent[index] = next;
        ++next;
        part.push_back(calls_[index].call);
      }
      return part;
    };
    const Arrangement arrangement = split_by_thread();
    scenario.prefix = place(arrangement.prefix, false);
    for (const Items& thread : arrangement.threads) scenario.threads.push_back(place(thread, true));
    scenario.suffix = place(arrangement.suffix, false);

    // A call without a scheduling point gets one from the harness, and takes it where it began.
    std::erase_if(
        steps_, [&](const Footstep& step) { return step.place == kNowhere && calls_[step.track].has_steps; });
    for (Footstep& step : steps_) step.place = step.place == kNowhere ? 0 : step.place;
    steps_.insert(steps_.end(), unfinished_.begin(), unfinished_.end());
    for (const Footstep& step : steps_) {
      const auto call = concurrent.find(step.track);
      if (call != concurrent.end())
        result_.draft.footsteps.push_back({step.place, call->second, step.disturbances});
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
  std::deque<Call> factory_calls_;  // Whose objects have yet to be used.
  std::set<ThreadId> own_threads_;  // Started by the class.
  std::map<ThreadId, uint32_t> running_;
  std::map<ThreadId, uint32_t> last_object_;
  std::vector<LiftedCall> calls_;
  std::vector<Footstep> steps_;  // Tracks index calls_. Until the end, kNowhere marks where a call begins.
  std::vector<Footstep> unfinished_;
  LiftedTest result_;
};

}  // namespace

LiftedTest lift(const ClassUnderTest& subject, const Response& traced, const SiteTable& sites,
                const std::vector<SiteIdentity>& points) {
  return Lifter(subject, traced, sites).run(points);
}

}  // namespace heddle
