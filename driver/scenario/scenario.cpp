#include "scenario/scenario.h"

#include <algorithm>
#include <functional>

#include "heddle/harness_support.h"

namespace heddle {
namespace {

static_assert(kMaxObjects == heddle_harness::kMaxObjects);

bool has_receiver(const Operation& operation) {
  return operation.kind != OperationKind::Constructor && operation.kind != OperationKind::Static;
}

using ObjectVisitor = std::function<void(uint32_t& object)>;

void visit_objects(const Type& type, Value& value, const ObjectVisitor& visit) {
  if (type.kind == TypeKind::Object) {
    auto object = static_cast<uint32_t>(value.number);
    visit(object);
    value.number = object;
  }
  for (size_t i = 0; i < value.parts.size(); ++i) {
    visit_objects(type.forms[value.number].parts[i], value.parts[i], visit);
  }
}

void visit_objects(const ClassModel& model, std::vector<Call>& calls, const ObjectVisitor& visit) {
  for (Call& call : calls) {
    const Operation& operation = model.operations[call.operation];
    if (has_receiver(operation)) visit(call.object);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      visit_objects(operation.parameters[i].type, call.arguments[i], visit);
    }
  }
}

void visit_objects(const ClassModel& model, Scenario& scenario, const ObjectVisitor& visit) {
  visit_objects(model, scenario.prefix, visit);
  for (std::vector<Call>& thread : scenario.threads) visit_objects(model, thread, visit);
  visit_objects(model, scenario.suffix, visit);
}

// Hands out each handle once, to a call that is sure to come after the one that made it.
class HandleBinder {
 public:
  static constexpr size_t kMainThread = SIZE_MAX;

  explicit HandleBinder(const ClassModel& model) : model_(model) {}

  void bind(const std::vector<Call>& calls, size_t thread) {
    for (const Call& call : calls) {
      const Operation& operation = model_.operations[call.operation];
      const uint32_t object = has_receiver(operation) ? call.object : 0;
      std::vector<uint32_t> sources(call.arguments.size(), kUnbound);
      for (size_t i = 0; i < sources.size(); ++i) {
        const Type& type = operation.parameters[i].type;
        if (type.kind == TypeKind::Handle)
          sources[i] = take({0, type.handle, object, thread}, call.arguments[i]);
      }
      if (operation.produces != kNoHandle) {
        at_hand_.push_back({static_cast<uint32_t>(sources_.size()), operation.produces, object, thread});
      }
      sources_.push_back(std::move(sources));
    }
  }

  std::vector<std::vector<uint32_t>> sources() && { return std::move(sources_); }

 private:
  struct Handle {
    uint32_t call;
    uint32_t type;
    uint32_t object;
    size_t thread;
  };

  uint32_t take(const Handle& wanted, const Value& value) {
    std::vector<size_t> fitting;
    for (size_t i = at_hand_.size(); i-- > 0;) {
      const Handle& handle = at_hand_[i];
      const bool ordered =
          handle.thread == wanted.thread || handle.thread == kMainThread || wanted.thread == kMainThread;
      if (ordered && handle.type == wanted.type && handle.object == wanted.object) fitting.push_back(i);
    }
    if (fitting.empty()) return kUnbound;
    const size_t chosen = fitting[static_cast<uint64_t>(value.number) % fitting.size()];
    const uint32_t call = at_hand_[chosen].call;
    at_hand_.erase(at_hand_.begin() + static_cast<ptrdiff_t>(chosen));
    return call;
  }

  const ClassModel& model_;
  std::vector<Handle> at_hand_;
  std::vector<std::vector<uint32_t>> sources_;
};

std::vector<Call> destructor_calls(const ClassModel& model, const Scenario& scenario) {
  std::vector<Call> calls;
  const uint32_t destructor = model.destructor();
  for (size_t object = scenario.objects.size(); object-- > 0;) {
    calls.push_back({destructor, static_cast<uint32_t>(object), {}});
  }
  return calls;
}

template <class Plain>
void append_bytes(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// The reader is heddle_harness::Call.
void encode_value(const Type& type, const Value& value, std::string& bytes) {
  if (type.kind == TypeKind::Floating) {
    append_bytes(bytes, value.real);
  } else if (type.kind == TypeKind::String) {
    bytes.append(value.text.c_str()).push_back('\0');
  } else {
    append_bytes(bytes, value.number);
    for (size_t i = 0; i < value.parts.size(); ++i) {
      encode_value(type.forms[value.number].parts[i], value.parts[i], bytes);
    }
  }
}

class Encoder {
 public:
  Encoder(const ClassModel& model, const Scenario& scenario, Target target) : model_(model), target_(target) {
    if (!model.handles.empty()) sources_ = bind_handles(model, scenario);
  }

  void add(const std::vector<Call>& calls, bool alone, std::vector<ScenarioCall>& encoded) {
    for (const Call& call : calls) encoded.push_back(encode_call(call, alone));
  }

 private:
  ScenarioCall encode_call(const Call& call, bool alone) {
    const Operation& operation = model_.operations[call.operation];
    heddle_harness::CallHeader header{};
    header.index = index_++;
    header.object = has_receiver(operation) ? call.object : 0;
    if (operation.kind == OperationKind::Constructor) header.object = header.index;
    header.count = static_cast<uint8_t>(call.arguments.size());
    header.alone = alone;

    ScenarioCall encoded{target_ == Target::Class ? operation.thunk : operation.reference_thunk, {}};
    append_bytes(encoded.arguments, header);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Type& type = operation.parameters[i].type;
      if (type.kind == TypeKind::Handle) {
        append_bytes(encoded.arguments, int64_t{sources_[header.index][i]});
      } else {
        encode_value(type, call.arguments[i], encoded.arguments);
      }
    }
    return encoded;
  }

  const ClassModel& model_;
  Target target_;
  std::vector<std::vector<uint32_t>> sources_;
  uint32_t index_ = 0;
};

}  // namespace

size_t Scenario::call_count() const { return first_call_of(threads.size()) - objects.size(); }

size_t Scenario::first_call_of(size_t thread) const {
  size_t index = objects.size() + prefix.size();
  for (size_t i = 0; i < thread; ++i) index += threads[i].size();
  return index;
}

std::vector<Call> all_calls(const ClassModel& model, const Scenario& scenario) {
  std::vector<Call> calls = scenario.objects;
  for (uint32_t i = 0; i < calls.size(); ++i) calls[i].object = i;
  const auto append = [&](const std::vector<Call>& more) {
    calls.insert(calls.end(), more.begin(), more.end());
  };
  append(scenario.prefix);
  std::ranges::for_each(scenario.threads, append);
  append(scenario.suffix);
  append(destructor_calls(model, scenario));
  return calls;
}

std::vector<std::vector<uint32_t>> bind_handles(const ClassModel& model, const Scenario& scenario) {
  HandleBinder binder(model);
  binder.bind(scenario.objects, HandleBinder::kMainThread);
  binder.bind(scenario.prefix, HandleBinder::kMainThread);
  for (size_t thread = 0; thread < scenario.threads.size(); ++thread)
    binder.bind(scenario.threads[thread], thread);
  binder.bind(scenario.suffix, HandleBinder::kMainThread);
  binder.bind(destructor_calls(model, scenario), HandleBinder::kMainThread);
  return std::move(binder).sources();
}

bool is_complete(const ClassModel& model, const Scenario& scenario) {
  bool complete = true;
  Scenario copy = scenario;
  visit_objects(model, copy,
                [&](uint32_t& object) { complete = complete && object < scenario.objects.size(); });
  if (!complete || model.handles.empty()) return complete;

  const std::vector<Call> calls = all_calls(model, scenario);
  const auto sources = bind_handles(model, scenario);
  for (size_t call = 0; call < calls.size(); ++call) {
    for (size_t i = 0; i < sources[call].size(); ++i) {
      const Type& type = model.operations[calls[call].operation].parameters[i].type;
      if (type.kind == TypeKind::Handle && sources[call][i] == kUnbound) return false;
    }
  }
  return true;
}

void drop_unused_objects(const ClassModel& model, Scenario& scenario) {
  if (scenario.objects.size() < 2) return;
  std::vector<bool> used(scenario.objects.size());
  visit_objects(model, scenario, [&](uint32_t& object) { used.at(object) = true; });
  if (std::ranges::count(used, true) == 0) used[0] = true;

  std::vector<Call> kept;
  std::vector<uint32_t> numbers(used.size());
  for (size_t i = 0; i < used.size(); ++i) {
    if (!used[i]) continue;
    numbers[i] = static_cast<uint32_t>(kept.size());
    kept.push_back(std::move(scenario.objects[i]));
    kept.back().object = numbers[i];
  }
  scenario.objects = std::move(kept);
  visit_objects(model, scenario, [&](uint32_t& object) { object = numbers[object]; });
}

EncodedScenario encode(const ClassModel& model, const Scenario& scenario, Target target) {
  Encoder encoder(model, scenario, target);
  EncodedScenario encoded;
  encoder.add(scenario.objects, true, encoded.prefix);
  encoder.add(scenario.prefix, true, encoded.prefix);
  for (const std::vector<Call>& thread : scenario.threads)
    encoder.add(thread, false, encoded.threads.emplace_back());
  encoder.add(scenario.suffix, true, encoded.suffix);
  encoder.add(destructor_calls(model, scenario), true, encoded.suffix);
  return encoded;
}

}  // namespace heddle
