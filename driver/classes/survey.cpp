#include "classes/survey.h"

#include <algorithm>
#include <unordered_map>

namespace heddle {
namespace {

constexpr int kPairsOfOneKind = 3;

uint64_t key_of(const Probe& one, const Probe& other) {
  const auto [low, high] = std::minmax(one.behaviour, other.behaviour);
  const bool same_object = one.call.object == other.call.object;
  const bool share_value =
      std::ranges::find_first_of(one.call.arguments, other.call.arguments) != one.call.arguments.end();
  return derive_seed(derive_seed(low, high), (same_object ? 2 : 0) + (share_value ? 1 : 0));
}

void pair_up(const Contract& contract, Survey& survey) {
  std::vector<uint32_t> usable;
  for (uint32_t index = 0; index < survey.probes.size(); ++index) {
    const Probe& made = survey.probes[index];
    if (made.is_usable() && contract.may_overlap(made.call.operation)) usable.push_back(index);
  }
  std::unordered_map<uint64_t, int> taken;
  // From the last, whose values are the least plain, so that states do not all offer the same calls.
  for (size_t first = usable.size(); first-- > 0;) {
    for (size_t second = first + 1; second-- > 0;) {
      const Probe& one = survey.probes[usable[second]];
      const Probe& other = survey.probes[usable[first]];
      if ((contract.of(one.call.operation).roles & contract.of(other.call.operation).roles) != 0) continue;
      const uint64_t key = key_of(one, other);
      if (++taken[key] > kPairsOfOneKind) continue;
      // What a thread of the class's own goes on to do is in no footprint.
      const bool hidden = one.threads > 0 || other.threads > 0;
      const Interference found =
          hidden ? Interference::Possible : interference(one.footprint, other.footprint);
      if (found == Interference::None) {
        survey.independent.emplace_back(one.call.operation, other.call.operation);
      } else {
        survey.pairs.push_back({usable[second], usable[first], key, found});
      }
    }
  }
}

}  // namespace

Survey survey(const ClassUnderTest& subject, Worker& worker, const Scenario& state,
              const std::vector<Call>& calls) {
  Survey result;
  for (const Call& call : calls)
    result.work += result.probes.emplace_back(probe(subject, worker, state, call)).work;
  pair_up(subject.contract(), result);
  return result;
}

}  // namespace heddle
