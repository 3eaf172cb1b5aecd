// Delta debugging (Zeller and Hildebrandt, TSE 2002), with complements only: a failure among threads needs
// parts of several of them, so a subset alone seldom shows it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace heddle {

using Items = std::vector<uint32_t>;

// Offers `still_fails` ever fewer items, and returns the last that it accepted. Unless `should_stop` cuts it
// short, no single one of them can be removed.
inline Items delta_debug(Items items, const std::function<bool(const Items&)>& still_fails,
                         const std::function<bool()>& should_stop) {
  for (std::ptrdiff_t chunk = (std::ssize(items) + 1) / 2; !items.empty();) {
    const size_t before = items.size();
    for (std::ptrdiff_t first = 0; first < std::ssize(items);) {
      if (should_stop()) return items;
      Items rest = items;
      rest.erase(rest.begin() + first, rest.begin() + std::min(first + chunk, std::ssize(items)));
      if (still_fails(rest)) {
        items = std::move(rest);
      } else {
        first += chunk;
      }
    }
    if (chunk == 1 && items.size() == before) break;
    chunk = (std::min(chunk, std::ssize(items)) + 1) / 2;
  }
  return items;
}

}  // namespace heddle
