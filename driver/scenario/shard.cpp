#include "scenario/shard.h"

#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

uint64_t hash_of(const std::vector<Value>& values, uint64_t hash) {
  for (const Value& value : values)
    hash = hash_of(value.parts,
                   derive_seed(hash, static_cast<uint64_t>(value.number) + stable_hash(value.text)));
  return hash;
}

uint64_t hash_of(const std::vector<Step>& steps) {
  uint64_t hash = 0;
  for (const Step& step : steps) hash = hash_of(step.arguments, derive_seed(hash, step.operation));
  return hash;
}

}  // namespace

uint32_t shard_of(const Scenario& scenario, uint32_t shards) {
  if (shards == 1) return 0;
  uint64_t threads = 0;
  for (const std::vector<Step>& thread : scenario.threads) threads += hash_of(thread);
  return derive_seed(hash_of(scenario.prefix), threads) % shards;
}

}  // namespace heddle
