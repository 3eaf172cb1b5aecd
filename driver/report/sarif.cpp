// SARIF 2.1.0 (OASIS, 2020).
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "compiler/installation.h"
#include "report/class_text.h"
#include "report/formats.h"
#include "report/json_writer.h"
#include "report/text.h"
#include "support/files.h"

namespace heddle {
namespace {

const char* rule_description(FindingKind kind) {
  switch (kind) {
    case FindingKind::Misuse: return "A lock or a thread is used in a way that POSIX leaves undefined.";
    case FindingKind::MemoryError: return "Freed or foreign heap memory is used under some schedule.";
    case FindingKind::Crash: return "The program crashes under some schedule.";
    case FindingKind::Deadlock: return "Threads wait for ever under some schedule.";
    case FindingKind::Livelock: return "Threads spin for ever under some schedule.";
    case FindingKind::Assertion: return "A check fails under some schedule.";
    case FindingKind::Exception: return "An exception escapes under some schedule.";
    case FindingKind::Exit: return "The program exits with an error under some schedule.";
    case FindingKind::NonLinearizable: return "Concurrent calls give results that no serial order gives.";
    case FindingKind::Difference: return "Two versions differ under concurrent calls.";
    case FindingKind::SequentialDifference: return "Two versions differ when called from one thread.";
    case FindingKind::DataRace: return "Two accesses conflict and nothing orders them.";
    case FindingKind::Atomicity: return "A change allows an unserializable order of accesses.";
  }
  return "";
}

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char letter : path) {
    const bool is_safe = llvm::isAlnum(letter) || llvm::StringRef("/-._~").contains(letter);
    uri += is_safe ? std::string(1, letter) : "%" + llvm::toHex(llvm::StringRef(&letter, 1));
  }
  return uri;
}

// In a message, brackets would make a link (3.11.6) and braces a placeholder (3.11.5).
void write_message(JsonWriter& out, std::string_view name, std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']') escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  out.attributeObject(name, [&] { out.member("text", escaped); });
}

void write_artifact(JsonWriter& out, const std::string& file) {
  const std::string path = display_path(file);
  out.attributeObject("artifactLocation", [&] {
    out.member("uri", (path.starts_with('/') ? "file://" : "") + percent_encoded(path));
    if (!path.starts_with('/')) out.member("uriBaseId", "WORKDIR");
  });
}

void write_location(JsonWriter& out, const Frame& frame) {
  if (!frame.file.empty()) {
    out.attributeObject("physicalLocation", [&] {
      write_artifact(out, frame.file);
      if (frame.line != 0) out.attributeObject("region", [&] { out.member("startLine", frame.line); });
    });
  }
  if (frame.function.empty()) return;
  out.objects("logicalLocations", std::array{frame.function}, [&](const std::string& name) {
    out.member("fullyQualifiedName", name);
    out.member("kind", "function");
  });
}

void write_stack(JsonWriter& out, const LabelledStack& stack) {
  write_message(out, "message", stack.label.empty() ? "Stack" : stack.label);
  out.objects("frames", stack.stack, [&](const Frame& frame) {
    out.attributeObject("location", [&] { write_location(out, frame); });
  });
}

// The schema allows no stack twice, and threads of a pool may have the same one.
std::vector<LabelledStack> distinct_stacks(const Finding& finding) {
  std::vector<LabelledStack> all = finding.other_stacks;
  all.insert(all.begin(), {finding.stack_label, finding.stack});
  std::vector<LabelledStack> distinct;
  std::set<std::string> written;
  for (LabelledStack& stack : all) {
    if (!stack.stack.empty() &&
        written.insert(json_document([&](JsonWriter& out) { write_stack(out, stack); }, 0)).second)
      distinct.push_back(std::move(stack));
  }
  return distinct;
}

// GitHub refuses a whole upload if one result has no file. So the last resort is what was tested.
Frame main_location(const std::vector<LabelledStack>& stacks, const Finding& finding, const Report& report) {
  for (const bool only_users : {true, false}) {
    for (const LabelledStack& stack : stacks) {
      for (const Frame& frame : stack.stack) {
        if (!frame.file.empty() && (!only_users || frame.origin == Origin::User)) return frame;
      }
    }
  }
  const Schedule& schedule = finding.schedule;
  if (schedule.recipe) return {"", schedule.recipe->header};
  if (schedule.program) return {"", schedule.program->path};
  if (!finding.schedule_path.empty()) return {"", finding.schedule_path};
  return {"", report.scope.subject.empty() ? "." : report.scope.subject};
}

void write_result(JsonWriter& out, const Finding& finding, const Report& report) {
  const std::vector<LabelledStack> stacks = distinct_stacks(finding);
  Frame location = main_location(stacks, finding, report);
  location.line = std::max<uint32_t>(location.line, 1);
  out.member("ruleId", name_of(finding.kind));
  out.member("level", finding.details.contains(kRanksLower) ? "warning" : "error");
  write_message(out, "message",
                concat(title_with_class(finding),
                       finding.schedule_path.empty() ? "." : ". Replay it with: " + replay_line(finding)));
  out.objects("locations", std::array{location}, [&](const Frame& frame) { write_location(out, frame); });
  out.attributeObject("partialFingerprints", [&] { out.member("heddleId/v1", finding.id); });
  out.member("occurrenceCount", std::max<uint64_t>(finding.count, 1));
  out.objects("stacks", stacks, [&](const LabelledStack& stack) { write_stack(out, stack); });
  out.attributeObject("properties", [&] { out.member("report", finding_text(finding)); });
}

void write_tool(JsonWriter& out, const std::vector<Finding>& findings) {
  std::set<FindingKind> kinds;
  for (const Finding& finding : findings) kinds.insert(finding.kind);
  out.attributeObject("driver", [&] {
    out.member("name", "Heddle");
    out.member("version", installation().version);
    out.objects("rules", kinds, [&](FindingKind kind) {
      out.member("id", name_of(kind));
      write_message(out, "shortDescription", rule_description(kind));
    });
  });
}

void write_run(JsonWriter& out, const Report& report) {
  out.attributeObject("tool", [&] { write_tool(out, report.findings); });
  out.attributeObject("originalUriBaseIds", [&] {
    const std::string folder = absolute_path(".");
    out.attributeObject("WORKDIR", [&] {
      out.member("uri", concat("file://", percent_encoded(folder), folder == "/" ? "" : "/"));
    });
  });
  out.objects("invocations", std::array{report.error}, [&](const std::string& error) {
    out.member("executionSuccessful", error.empty() && !report.interrupted);
    std::vector<std::pair<const char*, std::string>> notifications;
    if (!error.empty()) notifications.emplace_back("error", error);
    for (const ClassNote& one : report.scope.classes.value_or(std::vector<ClassNote>())) {
      if (one.state != ClassState::Tested) notifications.emplace_back("warning", class_sentence(one));
    }
    if (notifications.empty()) return;
    out.objects("toolExecutionNotifications", notifications, [&](const auto& notification) {
      out.member("level", notification.first);
      write_message(out, "message", notification.second);
    });
  });
  out.objects("results", report.findings,
              [&](const Finding& finding) { write_result(out, finding, report); });
  // Not as suppressed results: GitHub would open an alert for each.
  out.attributeObject("properties", [&] {
    out.objects("otherFindings", report.other_findings, [&](const Finding& finding) {
      out.member("id", finding.id);
      out.member("title", title_of(finding));
      out.member("excuse", finding.excuse);
    });
  });
}

}  // namespace

std::string format_sarif(const Report& report) {
  return json_document([&](JsonWriter& out) {
    out.member("$schema",
               "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    out.member("version", "2.1.0");
    out.attributeArray("runs", [&] { out.object([&] { write_run(out, report); }); });
  });
}

}  // namespace heddle
