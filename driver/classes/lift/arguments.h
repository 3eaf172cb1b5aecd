// From the arguments that a stress test passed to the values of a scenario.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heddle/abi/calls.h"
#include "scenario/values.h"

namespace heddle {

struct DecodedArguments {
  std::vector<Value> values;
  std::vector<std::string> generated;  // The parameters that could not be captured.
};

// The address that a pointer holds, or else where the value lay.
uint64_t identity_of(const RecordedValue& recorded);

class ArgumentDecoder {
 public:
  using MakerOf = std::function<std::optional<StepId>(ResourceId, const RecordedValue&)>;

  ArgumentDecoder(const ClassModel& model, MakerOf maker_of);

  // An object of another class is captured as the arguments that it was constructed with.
  void note_constructor(const std::string& class_name, const RecordedCall& call);

  // None if the operation takes more than was passed, or what no step has made.
  std::optional<DecodedArguments> decode(const Operation& operation,
                                         std::span<const RecordedValue> arguments);

 private:
  std::optional<Value> decode_value(const Type& type, const RecordedValue& recorded);
  std::optional<Value> decode_built(const Type& type, const RecordedValue& recorded);
  std::optional<Value> decode_constructed(const Type& type, uint64_t address);
  std::optional<Value> decode_form(const Type& type, size_t form, std::span<const RecordedValue> parts);
  Value generate(const Type& type, const RecordedValue& recorded);
  int64_t number_of(uint64_t address);

  const ClassModel& model_;
  ValuePool pool_;
  MakerOf maker_of_;
  std::map<uint64_t, std::map<std::string, const RecordedCall*>> constructors_;
  std::map<uint64_t, int64_t> numbers_;
};

}  // namespace heddle
