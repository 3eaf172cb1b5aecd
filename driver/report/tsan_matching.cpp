#include "report/tsan_matching.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "config/tsan_suppressions.h"
#include "report/diagnose.h"
#include "support/files.h"

// sanitizer_common's, for which compiler-rt installs no header. It writes to the pattern as it goes.
namespace __sanitizer {                                     // NOLINT(readability-identifier-naming)
bool TemplateMatch(const char* pattern, const char* text);  // NOLINT(readability-identifier-naming)
}

namespace heddle {
namespace {

using Names = std::vector<std::string>;
using SiteStack = std::vector<SiteId>;

// Those of a race's two accesses, or else of the threads that are at fault.
std::vector<SiteStack> site_stacks_of(const Finding& finding) {
  if (!finding.execution) return {};
  const Execution& execution = *finding.execution;
  if (finding.kind != FindingKind::DataRace) {
    std::vector<SiteStack> stacks = {execution.outcome.stack};
    for (const ThreadId id :
         is_hang(finding.kind) ? culprits_of_hang(execution.trace) : std::vector<ThreadId>())
      stacks.push_back(execution.trace.threads[id].stack);
    return stacks;
  }
  for (const Race& race : execution.races) {
    if (execution.sites->frames(access_stack(race.later)) == finding.stack &&
        execution.sites->frames(access_stack(race.earlier)) == finding.other_stacks.front().stack)
      return {access_stack(race.later), access_stack(race.earlier)};
  }
  return {};
}

std::string module_of(SiteId site, const Finding& finding) {
  const std::vector<SiteModule>& modules = finding.execution->trace.modules;
  const auto next = std::ranges::upper_bound(modules, site, {}, &SiteModule::first);
  if (next != modules.begin() && !next[-1].path.empty()) return next[-1].path;
  return finding.schedule.program ? finding.schedule.program->path : "";
}

// The functions, files and modules of the innermost so many frames of each stack, and the variable.
Names names_in(const Finding& finding, size_t depth) {
  Names names = {finding.variable, finding.variable.substr(0, finding.variable.find_first_of(".["))};
  const auto add = [&](const Stack& stack) {
    for (const Frame& frame : std::span(stack).first(std::min(depth, stack.size())))
      names.insert(names.end(), {frame.function, frame.file});
  };
  add(finding.stack);
  for (const LabelledStack& other : finding.other_stacks) add(other.stack);
  for (const SiteStack& stack : site_stacks_of(finding)) {
    for (const SiteId site : std::span(stack).first(std::min(depth, stack.size()))) {
      names.push_back(module_of(site, finding));
      // ThreadSanitizer has a frame for each function that it intercepts.
      if (site == stack.front()) names.emplace_back(finding.execution->sites->site(site).callee);
    }
  }
  return names;
}

// The modules from which an intercepted function was called, where such a call is at fault.
Names calling_modules(const Finding& finding) {
  Names names;
  for (const SiteStack& stack : site_stacks_of(finding)) {
    if (!stack.empty() && !finding.execution->sites->site(stack.front()).callee.empty())
      names.push_back(module_of(stack.front(), finding));
  }
  return names;
}

Names names_for(TsanSuppression::Type type, const Finding& finding) {
  using enum TsanSuppression::Type;
  // ThreadSanitizer counts a use after free as a race.
  const bool is_race = finding.kind == FindingKind::DataRace || finding.kind == FindingKind::MemoryError;
  const bool is_misuse = finding.kind == FindingKind::Misuse;
  if (type == CalledFromLibrary && (is_race || is_misuse)) return calling_modules(finding);
  if (type == RaceTop && is_race) return names_in(finding, 1);
  const bool applies = (type == Race && is_race) || ((type == Mutex || type == Thread) && is_misuse) ||
                       (type == Deadlock && finding.kind == FindingKind::Deadlock);
  return applies ? names_in(finding, SIZE_MAX) : Names();
}

bool any_matches(std::vector<TsanSuppression> rules, const Finding& finding) {
  return std::ranges::any_of(rules, [&](const TsanSuppression& rule) {
    return std::ranges::any_of(names_for(rule.type, finding), [&](const std::string& name) {
      return __sanitizer::TemplateMatch(rule.pattern.c_str(), name.c_str());
    });
  });
}

}  // namespace

bool is_suppressed_for_tsan(const Finding& finding, const SearchOptions& options) {
  if (any_matches(options.tsan_suppressions, finding)) return true;
  if (options.no_default_suppressions) return false;
  const char* tsan_options = std::getenv("TSAN_OPTIONS");
  const std::string file = suppression_file_in(tsan_options != nullptr ? tsan_options : "");
  if (!file.empty() && any_matches(parse_tsan_suppressions(read_file(file), file), finding)) return true;
  return finding.execution &&
         any_matches(parse_tsan_suppressions(finding.execution->trace.default_suppressions,
                                             "__tsan_default_suppressions"),
                     finding);
}

}  // namespace heddle
