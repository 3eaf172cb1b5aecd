#include "jobs/reproduce/target.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

bool has_code_at(const CodeIndex& code, CodePlace place) {
  return code[place.function].lines.contains(place.line);
}

std::vector<uint32_t> operations_named(const FunctionName& name, const ClassModel& model) {
  std::vector<uint32_t> operations;
  for (const uint32_t operation : model.methods()) {
    if (parse_function_name(model.operations[operation].qualified_name) == name)
      operations.push_back(operation);
  }
  return operations;
}

std::optional<TargetStack> resolve(const PastedStack& pasted, const CodeIndex& code,
                                   const ClassModel& model) {
  // A runaway recursion repeats its frames, and no test needs more than these.
  constexpr size_t kMostFrames = 512;
  TargetStack stack;
  size_t kept = 0;
  for (size_t index = 0; index < std::min(pasted.frames.size(), kMostFrames); ++index) {
    const PastedFrame& frame = pasted.frames[index];
    const std::optional<uint32_t> function = code.find(frame);
    if (!function) continue;
    const CodePlace place{*function, frame.line};
    if (std::ranges::find(stack.path, place) == stack.path.end()) stack.path.push_back(place);
    std::vector<uint32_t> operations = operations_named(code[*function].name, model);
    if (operations.empty()) continue;
    stack.operations = std::move(operations);
    kept = stack.path.size();
  }
  if (kept > 0) stack.path.resize(kept);
  return stack.path.empty() ? std::nullopt : std::optional(std::move(stack));
}

void add_waiting_threads(const CrashReport& report, const CodeIndex& code, const ClassModel& model,
                         FailureTarget& target) {
  for (const PastedStack& pasted : report.stacks) {
    if (pasted.role != StackRole::Failing && pasted.role != StackRole::Thread) continue;
    std::optional<TargetStack> stack = resolve(pasted, code, model);
    if (!stack) continue;
    if (!pasted.waits) stack->path[0].line = 0;  // A thread that spins may be stopped anywhere in its loop.
    target.stacks.push_back(std::move(*stack));
  }
}

std::optional<FailureTarget> target_of(const CrashReport& report, const CodeIndex& code,
                                       const ClassModel& model) {
  FailureTarget target;
  target.sign = report.sign;
  target.exception = report.exception;
  target.line = report.line;
  std::optional<TargetStack> failing = resolve(report.stacks[0], code, model);
  // A watchdog aborts from a thread of its own.
  if (!failing && report.sign == FailureSign::Abort && report.stacks.size() > 1)
    target.sign = FailureSign::Hang;
  if (target.is_hang()) {
    add_waiting_threads(report, code, model, target);
  } else if (failing) {
    target.stacks.push_back(std::move(*failing));
  }
  if (target.stacks.empty()) return std::nullopt;
  const auto note_drift = [&](const TargetStack& stack) {
    target.drifted |= std::ranges::any_of(
        stack.path, [&](CodePlace place) { return place.line != 0 && !has_code_at(code, place); });
  };
  for (const PastedStack& pasted : report.stacks) {
    if (pasted.role != StackRole::OtherAccess && pasted.role != StackRole::Allocation) continue;
    std::optional<TargetStack> stack = resolve(pasted, code, model);
    if (!stack) continue;
    note_drift(*stack);
    if (pasted.role == StackRole::Allocation) target.allocating = stack->operations;
    if (pasted.role == StackRole::OtherAccess) target.other_access = std::move(stack);
  }
  std::ranges::for_each(target.stacks, note_drift);
  return target;
}

std::string method_of(const TargetStack& stack, const ClassModel& model) {
  return stack.operations.empty() ? "" : model.operations[stack.operations[0]].name;
}

}  // namespace

Agreement TargetStack::compare(const CodePath& actual, const CodeIndex& code) const {
  Agreement agreement;
  auto rest = actual.rbegin();
  size_t found = 0;
  for (auto pasted = path.rbegin(); pasted != path.rend(); ++pasted) {
    // Without its inlined frames, a stack has the outer function and the inner line.
    const auto at_line = [&](CodePlace place) {
      return place.line == pasted->line && code[place.function].file == code[pasted->function].file;
    };
    const auto in_function = [&](CodePlace place) { return place.function == pasted->function; };
    const auto function = std::find_if(rest, actual.rend(), in_function);
    if (function == actual.rend()) break;
    const auto line = pasted->line == 0 ? function : std::find_if(function, actual.rend(), at_line);
    if (line == actual.rend()) {
      ++agreement.other_lines;
      if (has_code_at(code, *pasted)) ++agreement.doubtful_lines;
    } else if (pasted->line != 0) {
      ++agreement.same_lines;
    }
    rest = std::next(line != actual.rend() && in_function(*line) ? line : function);
    ++found;
    if (agreement.doubtful_lines == 0) agreement.depth = found;
  }
  agreement.complete = found == path.size();
  return agreement;
}

std::optional<FailureTarget> find_target(const std::vector<CrashReport>& reports, const CodeIndex& code,
                                         const ClassModel& model) {
  std::optional<FailureTarget> first;
  for (const CrashReport& report : reports) {
    if (first && report.sign == FailureSign::Unknown) continue;
    std::optional<FailureTarget> target = target_of(report, code, model);
    if (target && target->sign != FailureSign::Unknown) return target;
    if (!first) first = std::move(target);
  }
  return first;
}

std::vector<std::pair<std::string, std::string>> describe(const FailureTarget& target, const CodeIndex& code,
                                                          const ClassModel& model) {
  std::vector<std::string> methods;
  std::vector<std::string> points;
  for (const TargetStack& stack : target.stacks) {
    if (!stack.operations.empty()) methods.push_back(method_of(stack, model));
    if (std::ranges::count(points, code.describe(stack.path[0])) == 0)
      points.push_back(code.describe(stack.path[0]));
  }
  std::vector<std::pair<std::string, std::string>> lines{
      {"class", model.name},
      {"crashing method", methods.empty() ? "not in the stack; any may be" : join(methods, ", ")},
      {"point of failure", join(points, "; ")},
      {"failure", describe(target.sign, target.exception)}};
  if (target.other_access) {
    const std::string method = method_of(*target.other_access, model);
    lines.emplace_back("other access", code.describe(target.other_access->path[0]) +
                                           (method.empty() ? "" : ", in " + method));
  }
  return lines;
}

}  // namespace heddle
