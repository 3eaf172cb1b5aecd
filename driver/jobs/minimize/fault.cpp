#include "jobs/minimize/fault.h"

#include <algorithm>

#include "explore/names.h"

namespace heddle {

Fault::Fault(const ClassUnderTest& subject, const Finding& original)
    : subject_(subject), code_(subject.model()), kind_(original.kind), message_(original.message) {
  const auto add = [&](const Stack& stack) {
    if (const Frame* frame = code_.frame_in(stack)) {
      functions_.insert(qualified_name(frame->function));
      lines_.insert(frame->line);
    }
  };
  add(original.stack);
  if (kind_ != FindingKind::DataRace && !is_hang(kind_)) return;
  for (const LabelledStack& other : original.other_stacks) add(other.stack);
}

// Two checks in one function are two faults; two ways to crash in it are most likely one.
bool Fault::fails_alike(const Outcome& outcome) const {
  const Stack stack = subject_.sites().frames(outcome.stack);
  const Frame* frame = code_.frame_in(stack);
  return frame != nullptr && functions_.contains(qualified_name(frame->function)) &&
         (kind_ != FindingKind::Assertion || lines_.contains(frame->line));
}

// The harness catches what escaped from the stress test, and names its type.
bool Fault::throws_alike(const Symptom& symptom) const {
  return std::ranges::any_of(symptom.verdict.blamed, [&](uint32_t call) {
    const std::string& text = symptom.outcome.calls[call].text;
    return message_.starts_with(text.substr(0, text.find_first_of(" ,")));
  });
}

bool Fault::is_shown_by(const Symptom& symptom) const {
  if (!lies_in_class()) return symptom.kind == FindingKind::NonLinearizable;
  if (is_hang(kind_)) return is_hang(symptom.kind);
  if (symptom.kind != kind_) return false;
  if (!symptom.race)
    return symptom.verdict.ruling == Ruling::Throws ? throws_alike(symptom) : fails_alike(symptom.outcome);
  // Without a trace the earlier access has no stack, and its site may lie in a library.
  return std::ranges::all_of(
      std::array{&symptom.race->earlier, &symptom.race->later}, [&](const RaceAccess* access) {
        const Stack stack =
            subject_.sites().frames(access->stack.empty() ? std::vector{access->site} : access->stack);
        const Frame* frame = code_.frame_in(stack);
        return frame == nullptr ||
               (lines_.contains(frame->line) && functions_.contains(qualified_name(frame->function)));
      });
}

bool Fault::may_follow_from(const Symptom& symptom) const {
  return lies_in_class() ? symptom.kind == FindingKind::NonLinearizable : !symptom.race;
}

}  // namespace heddle
