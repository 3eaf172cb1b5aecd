#include "report/causes.h"
#include "report/formats.h"
#include "report/json_parts.h"
#include "support/files.h"

namespace heddle {
namespace {

void write_details(JsonWriter& out, const Details& details) {
  for (const auto& [name, detail] : details)
    std::visit([&](const auto& value) { out.member(name, value); }, detail);
}

void write_frames(JsonWriter& out, std::string_view name, const Stack& stack) {
  out.objects(name, stack, [&](const Frame& frame) {
    out.member("function", frame.function);
    out.member("file", display_path(frame.file));
    out.member("line", frame.line);
    if (frame.origin != Origin::User)
      out.member("origin", frame.origin == Origin::System ? "system" : "harness");
  });
}

void write_stacks(JsonWriter& out, const Finding& finding) {
  write_frames(out, "stack", finding.stack);
  out.optional_member("stack_label", finding.stack_label);
  if (finding.other_stacks.empty() && !is_hang(finding.kind)) return;
  std::vector<std::string> labels;
  out.attributeArray("other_stacks", [&] {
    for (const auto& [label, stack] : finding.other_stacks) {
      write_frames(out, "", stack);
      labels.push_back(label);
    }
  });
  out.member("other_stack_labels", labels);
}

void write_finding(JsonWriter& out, const Finding& finding) {
  out.member("id", finding.id);
  out.member("kind", name_of(finding.kind));
  out.member("message", finding.message);
  out.member("methods", finding.methods);
  out.optional_member("variable", finding.variable);
  write_stacks(out, finding);
  out.member("threads", finding.threads);
  out.member("calls", finding.calls);
  out.member("preemptions", finding.preemptions);
  out.member("count", finding.count);
  out.optional_member("schedule", finding.schedule_path);
  out.optional_member("test", finding.test_path);
  out.optional_member("patch", finding.patch_path);
  out.optional_member("patch_folder", finding.patch_folder);
  out.optional_member("related_race", finding.related_race);
  out.optional_member("excuse", finding.excuse);
  out.optional_member("setup", finding.setup);
  out.optional_member("interleaving", finding.interleaving);
  out.optional_member("explanation", finding.explanation);
  out.optional_member("hints", finding.hints);
  out.optional_member("output", finding.output);
  if (finding.timelines) write_timelines(out, *finding.timelines);
  write_details(out, finding.details);
}

// The head of each cause first, so that a reader of the first few sees as many causes.
void write_findings(JsonWriter& out, const std::vector<Finding>& findings) {
  const std::vector<Cause> causes = causes_of(findings);
  std::vector<std::pair<const Finding*, std::string>> entries;
  entries.reserve(findings.size());
  for (const Cause& cause : causes) entries.emplace_back(cause.head, "");
  for (const Cause& cause : causes) {
    for (const Finding* other : cause.others) entries.emplace_back(other, cause.head->id);
  }
  out.objects("findings", entries, [&](const auto& entry) {
    write_finding(out, *entry.first);
    out.optional_member("listed_under", entry.second);
  });
}

void write_scope(JsonWriter& out, const Scope& scope) {
  out.member("memory_model", kMemoryModelNames[static_cast<size_t>(scope.memory_model)]);
  out.member("subject", scope.subject);
  out.member("threads", scope.threads);
  out.member("calls", scope.calls);
  out.member("methods", scope.methods);
  out.objects("skipped", scope.skipped, [&](const SkipNote& skipped) {
    out.member("method", skipped.method);
    out.member("reason", skipped.reason);
  });
  out.objects("rules", scope.rules, [&](const RuleNote& rule) {
    out.member("name", rule.name);
    out.member("effect", rule.effect);
    out.member("weakens", rule.weakens);
    out.member("methods", rule.methods);
  });
  if (!scope.tests.empty()) write_tests(out, scope.tests);
  if (scope.classes) write_classes(out, *scope.classes);
  if (!scope.coverage.empty()) write_coverage(out, scope.coverage);
  out.member("notes", scope.notes);
  write_details(out, scope.details);
}

void write_stats(JsonWriter& out, const Report& report) {
  out.member("tests", report.stats.tests);
  out.member("executions", report.stats.executions);
  out.member("steps", report.stats.steps);
  if (report.stats.forgot_stores > 0) out.member("forgot_stores", report.stats.forgot_stores);
  out.member("build_seconds", report.stats.build_seconds);
  out.member("search_seconds", report.stats.search_seconds);
  write_details(out, report.counters);
}

}  // namespace

std::string format_json(const Report& report) {
  return json_document([&](JsonWriter& out) {
    out.member("format", kReportFormat);
    out.member("command", report.command);
    out.member("exhaustive", report.exhaustive);
    if (report.exhaustive)
      out.member("exhaustive_under", kMemoryModelNames[static_cast<size_t>(covered_memory_model(report))]);
    if (report.interrupted) out.member("interrupted", true);
    if (report.diverged) out.member("diverged", *report.diverged);
    out.optional_member("error", report.error);
    out.member("seed", report.seed);
    out.member("shard", report.shard + 1);
    out.member("shards", report.shards);
    out.attributeObject("scope", [&] { write_scope(out, report.scope); });
    out.attributeObject("stats", [&] { write_stats(out, report); });
    out.member("suppressed", report.suppressed);
    write_findings(out, report.findings);
    out.objects("other_findings", report.other_findings,
                [&](const Finding& finding) { write_finding(out, finding); });
    write_details(out, report.details);
  });
}

}  // namespace heddle
