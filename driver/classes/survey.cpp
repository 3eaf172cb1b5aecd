#include "classes/survey.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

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

std::vector<uint32_t> usable_probes(const Contract& contract, const Survey& survey) {
  std::vector<uint32_t> usable;
  for (uint32_t index = 0; index < survey.probes.size(); ++index) {
    const Probe& made = survey.probes[index];
    if (made.is_usable() && contract.may_overlap(made.call.operation)) usable.push_back(index);
  }
  return usable;
}

bool may_run_together(const ClassUnderTest& subject, const Step& one, const Step& other) {
  const Contract& contract = subject.contract();
  return (contract.of(one.operation).roles & contract.of(other.operation).roles) == 0 &&
         !compete(subject.model(), one, other);
}

void pair_up(const ClassUnderTest& subject, const std::vector<uint32_t>& usable, Survey& survey) {
  std::unordered_map<uint64_t, int> taken;
  // From the last, whose values are the least plain, so that states do not all offer the same calls.
  for (size_t first = usable.size(); first-- > 0;) {
    for (size_t second = first + 1; second-- > 0;) {
      const Probe& one = survey.probes[usable[second]];
      const Probe& other = survey.probes[usable[first]];
      if (!may_run_together(subject, one.call, other.call)) continue;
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

struct ProbeAccess {
  uint32_t probe;
  const Footprint::Access* access;
};

// Of those that could stand in for each other only the first, or a few if calls may compete for handles.
llvm::MapVector<uint64_t, llvm::SmallVector<ProbeAccess>> accesses_by_word(
    const ClassUnderTest& subject, const std::vector<uint32_t>& usable, const Survey& survey) {
  const ptrdiff_t most_alike = subject.model().resources.size() > 1 ? kPairsOfOneKind : 1;
  const auto roles_of = [&](uint32_t probe) {
    return subject.contract().of(survey.probes[probe].call.operation).roles;
  };
  llvm::MapVector<uint64_t, llvm::SmallVector<ProbeAccess>> by_word;
  for (const uint32_t probe : usable) {
    if (calls_back(subject.model(), survey.probes[probe].call)) continue;
    for (const Footprint::Access& access : survey.probes[probe].footprint.accesses) {
      llvm::SmallVector<ProbeAccess>& known = by_word[access.word];
      const auto is_alike = [&](const ProbeAccess& other) {
        return other.access->site == access.site && other.access->bytes == access.bytes &&
               other.access->writes == access.writes && (other.access->guard == 0) == (access.guard == 0) &&
               roles_of(other.probe) == roles_of(probe);
      };
      if (std::ranges::count_if(known, is_alike) < most_alike) known.push_back({probe, &access});
    }
  }
  return by_word;
}

void find_communications(const ClassUnderTest& subject, const std::vector<uint32_t>& usable, Survey& survey) {
  llvm::DenseSet<std::tuple<SiteId, SiteId, unsigned>> taken;
  for (const auto& [word, accesses] : accesses_by_word(subject, usable, survey)) {
    for (const auto& [writer, write] : accesses) {
      if (!write->writes) continue;
      for (const auto& [reader, read] : accesses) {
        const ProbeCommunication found = {writer, reader, *write, *read};
        const std::tuple<SiteId, SiteId, unsigned> key = {write->site, read->site, found.is_unguarded()};
        if (!read->reads || !read->overlaps(*write) || taken.contains(key) ||
            !may_run_together(subject, survey.probes[writer].call, survey.probes[reader].call))
          continue;
        taken.insert(key);
        survey.communications.push_back(found);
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
    const bool has_ended = made.ending == Ending::Completed && made.is_usable();
    if (has_ended || !calls_back(subject.model(), call)) result.probes.push_back(std::move(made));
  }
  const std::vector<uint32_t> usable = usable_probes(subject.contract(), result);
  pair_up(subject, usable, result);
  find_communications(subject, usable, result);
  if (!result.probes.empty())
    result.first_free_thread += std::ranges::min_element(result.probes, {}, &Probe::threads)->threads;
  return result;
}

}  // namespace heddle
