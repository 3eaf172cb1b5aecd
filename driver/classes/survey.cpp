#include "classes/survey.h"

#include <algorithm>
#include <unordered_map>

namespace heddle {
namespace {

constexpr int kPairsOfOneKind = 3;

uint64_t key_of(const Probe& one, const Probe& other) {
  const auto [low, high] = std::minmax(one.behaviour, other.behaviour);
  const bool same_object = one.call.receiver == other.call.receiver;
  const bool share_value =
      std::ranges::find_first_of(one.call.arguments, other.call.arguments) != one.call.arguments.end();
  return derive_seed(derive_seed(low, high), (same_object ? 2 : 0) + (share_value ? 1 : 0));
}

// Whether one of them needs a handle for itself that the other uses too.
bool compete(const ClassModel& model, const Step& one, const Step& other) {
  bool found = false;
  if (model.resources.size() == 1) return found;
  for_each_reference(model, one, [&](const Reference& ours) {
    for_each_reference(model, other, [&](const Reference& theirs) {
      found |=
          ours.maker == theirs.maker && (ours.use != HandleUse::Shares || theirs.use != HandleUse::Shares);
    });
  });
  return found;
}

void pair_up(const ClassModel& model, const Contract& contract, Survey& survey) {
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
      if (compete(model, one.call, other.call)) continue;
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
              const std::vector<Step>& calls, const ProbeOptions& options) {
  Survey result;
  for (const Step& call : calls) {
    Probe made = probe(subject, worker, state, call, options);
    result.work += made.work;
    // What the callback has brought about says nothing of the method.
    if (made.extends() || !calls_back(subject.model(), call)) result.probes.push_back(std::move(made));
  }
  pair_up(subject.model(), subject.contract(), result);
  return result;
}

}  // namespace heddle
