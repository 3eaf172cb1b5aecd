// Whether a call changes anything when it gives a certain result.
#pragma once

#include <cstdint>

#include "classes/serial_orders.h"

namespace heddle {

enum class Effect : uint8_t { NeverGiven, None, Seen };

// Of the orders that have run `with` the call and in which it gives this result: whether another call's
// result changes `without` it.
Effect effect_of(uint32_t call, const CallResult& result, const SerialOrders& with, SerialOrders& without);

Layout without_call(Layout layout, uint32_t call);

}  // namespace heddle
