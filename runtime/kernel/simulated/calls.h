// The system calls that are simulated. Each file has a table of its own.
#pragma once

#include <sys/syscall.h>

#include <span>
#include <type_traits>
#include <utility>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt::simulated {

enum CallTrait : uint8_t {
  kOnDescriptor = 1,  // Its first argument.
  kCountsBytes = 2,   // In its result.
  kMayBeCancelled = 4,
  kIsNoPoint = 8,  // It schedules by itself, if it has to.

  kWaitsOnDescriptor = kOnDescriptor | kMayBeCancelled,
  kTransfers = kWaitsOnDescriptor | kCountsBytes,
};

struct Call {
  long number;
  long (*make)(const SystemArguments&);
  uint8_t traits;
};

template <class... Parameters>
long call_with(long (*function)(Parameters...), const SystemArguments& arguments) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return function((Parameters)arguments[kIndex]...);
  }(std::index_sequence_for<Parameters...>());
}

// `function` is a lambda or a function, whose parameters have the types that the manual gives.
template <auto kFunction>
constexpr Call call(long number, uint8_t traits = 0) {
  return {number, [](const SystemArguments& arguments) { return call_with(+kFunction, arguments); }, traits};
}

using Calls = std::span<const Call>;

Calls attribute_calls();
Calls descriptor_calls();
Calls event_counter_calls();
Calls event_poll_calls();
Calls file_calls();
Calls folder_calls();
Calls mapping_calls();
Calls name_calls();
Calls pipe_calls();
Calls poll_calls();
Calls signal_reader_calls();
Calls socket_calls();
Calls socket_option_calls();
Calls timer_calls();
Calls transfer_calls();

}  // namespace heddle::rt::simulated
