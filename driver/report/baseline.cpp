#include "report/baseline.h"

#include <algorithm>
#include <set>

#include "explore/names.h"
#include "report/diagnose.h"
#include "report/expectation.h"
#include "report/manner.h"
#include "support/text.h"

namespace heddle {
namespace {

// A difference is told as the fault that only one version has.
FindingKind underlying_kind(const Finding& finding) {
  const Detail fault = detail_of(finding, "fault");
  const auto* name = std::get_if<std::string>(&fault);
  return name != nullptr && std::ranges::count(kind_names(), *name) > 0 ? parse_finding_kind(*name)
                                                                        : finding.kind;
}

std::string stored_manner(const Finding& finding) {
  if (finding.stack_label == kExpectationLabel) return what_was_expected(finding.message);
  const FindingKind kind = underlying_kind(finding);
  // The message of a generated test that throws lists its calls.
  if (kind == FindingKind::Exception && !finding.methods.empty()) return "";
  const std::string opening = concat(" version: ", name_of(kind), ": ");
  const size_t start = kind == finding.kind ? std::string::npos : finding.message.find(opening);
  return manner_of(kind, finding.message.substr(start == std::string::npos ? 0 : start + opening.size()));
}

std::set<std::string> stored_places(const Finding& finding) {
  const FindingKind kind = underlying_kind(finding);
  const auto place = [&](const Stack& stack) {
    if (is_hang(kind)) return route_of(stack);
    const Frame* frame = user_frame(stack);
    return frame == nullptr ? "" : stable_name(*frame);
  };
  std::set<std::string> places = {place(finding.stack)};
  if (is_hang(kind) || kind == FindingKind::DataRace || kind == FindingKind::Atomicity) {
    for (const LabelledStack& other : finding.other_stacks) places.insert(place(other.stack));
  }
  return places;
}

// A thread that spins may have been stopped anywhere in its loop.
bool at_same_places(const Finding& stored, const Finding& found) {
  std::set<std::string> places = stored_places(found);
  if (underlying_kind(found) != FindingKind::Livelock || !found.execution)
    return stored_places(stored) == places;
  const Trace& trace = found.execution->trace;
  for (const ThreadId id : culprits_of_hang(trace)) {
    if (trace.threads[id].state == ThreadState::Blocked) continue;
    for (const Stack& stack : places_in_loop(trace, *found.execution->sites, id))
      places.insert(route_of(stack));
  }
  return std::ranges::includes(places, stored_places(stored));
}

// The message is only "abort" or "exit status 1" where the program has printed the reason itself.
bool gives_same_reason(const Finding& stored, const Finding& found) {
  const std::string words = last_words(found.output);
  const bool is_reason = !words.empty() && found.fault.manner.ends_with(": " + words);
  return !is_reason || last_words(stored.output) == words;
}

// Which of a race's two accesses came later, and so gave the variable its name, is chance.
bool on_same_variable(const Finding& one, const Finding& other) {
  const FindingKind kind = underlying_kind(one);
  if (kind == FindingKind::DataRace && one.id == other.id && one.methods.empty()) return true;
  const bool is_told_by_it = kind == FindingKind::DataRace || kind == FindingKind::Atomicity ||
                             (kind == FindingKind::Deadlock && one.other_stacks.empty());
  return !is_told_by_it || one.variable == other.variable;
}

// A call may be preempted anywhere between two steps that belong together, also in what it calls there.
bool has_culprit_in(const Finding& finding, const Stack& stack) {
  return std::ranges::any_of(stack, [&](const Frame& frame) {
    return detail_of(finding, "culprits") == Detail(std::vector{qualified_name(frame.function)});
  });
}

bool reads_alike(const Finding& stored, const Finding& found) {
  const FindingKind kind = underlying_kind(stored);
  if (stored.kind != found.kind || kind != underlying_kind(found)) return false;
  for (const char* name : {"class", "side"}) {
    if (detail_of(stored, name) != detail_of(found, name)) return false;
  }
  if (kind == FindingKind::Difference || kind == FindingKind::SequentialDifference)
    return stored.id == found.id;
  const bool is_check = kind == FindingKind::Assertion || kind == FindingKind::Exit;
  const bool same_manner = stored_manner(stored) == stored_manner(found) && gives_same_reason(stored, found);
  // Each seed shows one culprit making another call fail.
  if (share_detail(stored, found, "culprits")) return same_manner || !is_check;
  if (kind == FindingKind::NonLinearizable && stored.methods != found.methods) return false;
  if (kind == FindingKind::NonLinearizable && has_culprit_in(found, stored.stack)) return true;
  return same_manner && at_same_places(stored, found) && on_same_variable(stored, found);
}

}  // namespace

Baseline::Baseline(Report report) : findings_(std::move(report.findings)) {
  for (Finding& finding : report.other_findings) {
    if (finding.excuse != kNotConfirmed) findings_.push_back(std::move(finding));
  }
}

bool Baseline::holds(const Finding& finding) const {
  return std::ranges::any_of(findings_, [&](const Finding& known) {
    return has_current_id(known) && has_current_id(finding) ? known.id == finding.id
                                                            : reads_alike(known, finding);
  });
}

}  // namespace heddle
