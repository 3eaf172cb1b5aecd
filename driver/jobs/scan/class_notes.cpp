#include "jobs/scan/class_notes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "config/toml_file.h"
#include "report/text.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string remedy_line(const ScanCandidate& candidate, const Remedy& remedy) {
  return concat("class.", toml_string(candidate.name), '.', remedy.option, " = [", toml_string(remedy.value),
                ']');
}

// The first line, with Clang's first error, or else with the cause that it announces.
std::string gist_of(const std::string& error, const std::string& name) {
  const std::vector<std::string_view> lines = lines_of(error);
  llvm::StringRef first = lines.front();
  if (first.consume_front(name)) first.consume_front(" is untested: ") || first.consume_front(" ");
  const auto cause = std::find_if(lines.begin() + 1, lines.end(), [](std::string_view line) {
    return line.find("error: ") != std::string::npos;
  });
  if (cause == lines.end() && (!first.ends_with(":") || lines.size() == 1)) return first.str();
  return concat(first.str(), ' ', with_short_path(trim(cause == lines.end() ? lines[1] : *cause)));
}

// None if it has no line that accesses memory.
std::optional<bool> ran_in_threads(const FunctionFacts& function, const LineCoverage& coverage) {
  std::optional<bool> ran;
  for (const SourceRange& body : function.bodies) {
    const auto file = coverage.find(display_path(body.file));
    if (file == coverage.end()) continue;
    for (auto line = file->second.lower_bound(body.first_line);
         line != file->second.upper_bound(body.last_line); ++line)
      ran = ran.value_or(false) || line->second != LineState::NotRun;
  }
  return ran;
}

}  // namespace

std::string with_short_path(std::string_view diagnostic) {
  const size_t end = std::min(diagnostic.find(':'), diagnostic.size());
  return diagnostic.starts_with('/')
             ? concat(display_path(std::string(diagnostic.substr(0, end))), diagnostic.substr(end))
             : std::string(diagnostic);
}

std::string skip_line(const ScanCandidate& candidate) {
  return concat("scan.skip = [", toml_string(candidate.name), ']');
}

std::string class_line(const ScanCandidate& candidate) {
  return concat("scan.class = [\"*\", ", toml_string(candidate.name), ']');
}

ClassNote untested_note(const ScanCandidate& candidate, const std::string& reason,
                        const std::string& remedy) {
  return {
      candidate.name, display_path(candidate.file), sign_text(candidate.sign), ClassState::Untested, reason,
      remedy};
}

ClassNote searched_note(const ScanCandidate& candidate, const Report& report, const Remedy& remedy) {
  const Scope& scope = report.scope;
  ClassNote note = untested_note(candidate, "");
  note.tested_methods = scope.methods.size();
  note.methods = scope.methods.size() + scope.skipped.size();
  note.executions = report.stats.executions;
  note.notes = scope_sentences(report);
  if (!scope.subject.empty() && scope.subject != candidate.name)
    note.notes.insert(note.notes.begin(), concat("It was tested as ", scope.subject, '.'));
  if (!report.error.empty()) note.notes.insert(note.notes.begin(), report.error);
  if (report.findings.empty() && (!report.error.empty() || scope.methods.empty())) {
    note.tested_methods = 0;
    note.reason = report.interrupted || report.error.empty()
                      ? "the scan was interrupted"
                      : gist_of(report.error, scope.subject.empty() ? candidate.name : scope.subject);
    if (!report.interrupted)
      note.remedy = remedy.option.empty() ? skip_line(candidate) : remedy_line(candidate, remedy);
  } else if (scope.skipped.empty()) {
    note.state = ClassState::Tested;
  } else {
    note.state = ClassState::PartlyTested;
    Words names;
    for (const SkipNote& skipped : scope.skipped) {
      const std::string name =
          skipped.method.substr(0, skipped.method.find('(', skipped.method.starts_with("operator(") ? 9 : 0));
      if (!llvm::is_contained(names, name)) names.push_back(name);
    }
    note.reason = concat("did not call ", some_of(names), " (", names.size() > 1 ? names.front() + ": " : "",
                         lines_of(scope.skipped.front().reason + '\n').front(), ')');
    note.remedy = remedy_line(candidate, remedy.option.empty() ? Remedy{"exclude", names.front()} : remedy);
  }
  return note;
}

ClassNote helper_note(const ScanCandidate& helper, const ScanCandidate& owner, const LineCoverage& coverage) {
  ClassNote note = untested_note(helper, "");
  Words missed;
  for (const FunctionFacts* function : helper.interface) {
    const std::optional<bool> ran = ran_in_threads(*function, coverage);
    note.tested_methods += ran == true ? 1 : 0;
    if (ran == false) missed.push_back(function->name);
  }
  note.methods = note.tested_methods + missed.size();
  note.state = note.tested_methods == 0 ? ClassState::Untested
               : missed.empty()         ? ClassState::Tested
                                        : ClassState::PartlyTested;
  if (note.state == ClassState::Untested) {
    note.reason = concat("it is a helper of ", owner.name, ", and no test of that ran it in a thread");
  } else {
    note.through = owner.name;
    if (!missed.empty()) note.reason = concat("no thread ran ", some_of(missed));
  }
  if (note.state != ClassState::Tested)
    note.remedy = helper.approaches.empty() ? skip_line(helper) : class_line(helper);
  return note;
}

void rank_finding(Finding& finding, const ScanCandidate& candidate,
                  const std::set<const FunctionFacts*>& in_threads) {
  Words unseen;
  for (const FunctionFacts* function : candidate.interface) {
    if (llvm::is_contained(finding.methods, function->name) && !in_threads.contains(function))
      unseen.push_back(function->name);
  }
  if (unseen.empty() || in_threads.empty()) return;
  finding.details[kRanksLower] = true;
  finding.explanation.push_back(concat("The project's own threads never call ", join(unseen, " or "),
                                       ", so this ranks below other findings."));
}

}  // namespace heddle
