#include "classes/serial_cache.h"

#include "heddle/abi/wire.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kLargestCache = 8000;

}  // namespace

uint64_t SerialCache::key_of(const EncodedScenario& scenario, const Plan& plan, bool owns_threads) {
  return stable_hash(wire::encode(scenario, plan.points, plan.event_limit, owns_threads));
}

const RunsByOrder* SerialCache::find(uint64_t key) const {
  const auto known = runs_.find(key);
  return known == runs_.end() ? nullptr : &known->second;
}

void SerialCache::add(Entry entry) {
  if (size_ >= kLargestCache) *this = {};
  const auto [known, is_new] = runs_.try_emplace(entry.key);
  const size_t before = known->second.size();
  known->second.merge(entry.runs);
  size_ += (is_new ? 1 : 0) + known->second.size() - before;
}

}  // namespace heddle
