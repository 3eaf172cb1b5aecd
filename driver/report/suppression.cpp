#include "report/suppression.h"

#include <algorithm>

#include "explore/names.h"
#include "report/tsan_matching.h"
#include "support/text.h"

namespace heddle {
namespace {

bool any_frame(const Finding& finding, auto passes) {
  return std::ranges::any_of(finding.stack, passes) ||
         std::ranges::any_of(finding.other_stacks, [&](const LabelledStack& other) {
           return std::ranges::any_of(other.stack, passes);
         });
}

// The whole name, or its last parts.
bool matches_tail(const std::string& pattern, std::string_view separator, std::string_view name) {
  return glob_matches(pattern, name) || glob_matches(concat('*', separator, pattern), name);
}

bool is_in_function(const Finding& finding, const std::string& pattern) {
  const auto is_named = [&](const std::string& name) { return matches_tail(pattern, "::", name); };
  return std::ranges::any_of(finding.methods, is_named) || any_frame(finding, [&](const Frame& frame) {
           return is_named(frame.function) || is_named(qualified_name(frame.function)) ||
                  is_named(short_name(frame.function));
         });
}

bool is_in_file(const Finding& finding, const std::string& pattern) {
  const std::string tail = pattern.starts_with("./") ? pattern.substr(2) : pattern;
  return any_frame(finding, [&](const Frame& frame) {
    return matches_tail(tail.ends_with('/') ? tail + "*" : tail, "/", frame.file);
  });
}

// "count" names "stats_->count" and "count[i]" too.
bool is_on_variable(const Finding& finding, const std::string& pattern) {
  const auto is_named = [&](std::string_view name) {
    return matches_tail(pattern, ".", name) || matches_tail(pattern, "->", name) ||
           matches_tail(pattern, "::", name);
  };
  const std::string& variable = finding.variable;
  return !variable.empty() && (is_named(variable) || (variable.ends_with(']') &&
                                                      is_named(variable.substr(0, variable.rfind('[')))));
}

}  // namespace

bool is_suppressed(const Finding& finding, const SearchOptions& options) {
  const auto is_named = [&](const std::string& name) {
    return name == finding.id || is_in_function(finding, name);
  };
  const auto applies = [&](const Suppression& rule) {
    return rule.kind.value_or(finding.kind) == finding.kind &&
           (rule.function.empty() || is_in_function(finding, rule.function)) &&
           (rule.file.empty() || is_in_file(finding, rule.file)) &&
           (rule.variable.empty() || is_on_variable(finding, rule.variable));
  };
  return std::ranges::any_of(options.suppress, is_named) ||
         std::ranges::any_of(options.suppressions, applies) || is_suppressed_for_tsan(finding, options);
}

}  // namespace heddle
