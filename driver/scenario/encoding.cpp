#include "scenario/encoding.h"

#include "heddle/harness_support.h"
#include "scenario/order.h"
#include "scenario/teardown.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

using heddle_harness::CallHeader;
using heddle_harness::kNoSlot;

template <class Plain>
void append_bytes(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void append_sized(std::string& bytes, const std::string& more) {
  append_bytes(bytes, static_cast<int64_t>(more.size()));
  bytes += more;
}

// The reader is heddle_harness::Call. Ids leave no trace, so that equal prefixes share a snapshot.
class Encoder {
 public:
  Encoder(const ClassModel& model, const Scenario& scenario, Target target)
      : model_(model), target_(target), order_(model, scenario), slots_(scenario.next_id(), kNoSlot) {
    uint32_t next = 0;
    for_each_step(scenario, [&](const Step& step) {
      if (model.operations[step.operation].makes != kNoResource) slots_[step.id] = next++;
    });
    if (next > heddle_harness::kMaxSlots)
      throw Error(
          concat("a test can keep at most ", with_commas(heddle_harness::kMaxSlots), " objects and handles"));
  }

  void add(const std::vector<Step>& steps, bool alone, std::vector<ScenarioCall>& calls) {
    calls.reserve(calls.size() + steps.size());
    for (const Step& step : steps) {
      ScenarioCall& call = calls.emplace_back(encode_step(
          step,
          {.index = index_++, .receiver = 0, .slot = 0, .count = 0, .alone = alone, .is_nested = false}));
      if (alone) continue;
      for (const StepId id : order_.waits_of(step)) call.after.push_back(order_.index_of(id));
    }
  }

 private:
  uint32_t slot_of(StepId id) const { return id < slots_.size() ? slots_[id] : kNoSlot; }

  ScenarioCall encode_step(const Step& step, CallHeader header) const {
    const Operation& operation = model_.operations[step.operation];
    header.receiver = operation.receiver == kNoResource ? kNoSlot : slot_of(step.receiver);
    header.slot = slot_of(step.id);
    header.count = static_cast<uint16_t>(step.arguments.size());
    ScenarioCall call{target_ == Target::Class ? operation.thunk : operation.reference_thunk, {}};
    append_bytes(call.arguments, header);
    for (size_t i = 0; i < step.arguments.size(); ++i)
      encode_value(operation.parameters[i].type, step.arguments[i], call.arguments);
    return call;
  }

  std::string encode_nested(const std::vector<Step>& steps) const {
    CallHeader header{};
    header.is_nested = true;
    std::string bytes;
    for (const Step& step : steps) {
      const ScenarioCall call = encode_step(step, header);
      append_bytes(bytes, int64_t{call.thunk});
      append_sized(bytes, call.arguments);
    }
    return bytes;
  }

  void encode_value(const Type& type, const Value& value, std::string& bytes) const {
    switch (type.kind) {
      case TypeKind::Floating: return append_bytes(bytes, value.real);
      case TypeKind::String: return bytes.append(value.text.c_str()).push_back('\0');
      case TypeKind::Resource:
        return append_bytes(bytes, int64_t{slot_of(static_cast<StepId>(value.number))});
      case TypeKind::Steps: return append_sized(bytes, encode_nested(value.steps));
      default: append_bytes(bytes, value.number);
    }
    for (size_t i = 0; i < value.parts.size(); ++i)
      encode_value(type.forms[value.number].parts[i], value.parts[i], bytes);
  }

  const ClassModel& model_;
  Target target_;
  StepOrder order_;
  std::vector<uint32_t> slots_;  // By id.
  uint32_t index_ = 0;
};

}  // namespace

EncodedScenario encode(const ClassModel& model, const Scenario& scenario, Target target) {
  Encoder encoder(model, scenario, target);
  EncodedScenario encoded;
  encoder.add(scenario.prefix, true, encoded.prefix);
  for (const std::vector<Step>& thread : scenario.threads)
    encoder.add(thread, false, encoded.threads.emplace_back());
  encoder.add(scenario.suffix, true, encoded.suffix);
  encoder.add(teardown_of(model, scenario), true, encoded.suffix);
  return encoded;
}

}  // namespace heddle
