#include "report/class_text.h"

#include <llvm/ADT/STLExtras.h>

#include "support/text.h"

namespace heddle {
namespace {

std::string name_with_owner(const ClassNote& note) {
  return note.through.empty() ? note.name : concat(note.name, " (through ", note.through, ')');
}

std::string state_sentence(const ClassNote& note) {
  return concat(name_with_owner(note),
                note.state == ClassState::Untested ? " is untested: " : " is partly tested: ", note.reason);
}

}  // namespace

std::string title_with_class(const Finding& finding) {
  const auto detail = finding.details.find("class");
  const auto* name = detail == finding.details.end() ? nullptr : std::get_if<std::string>(&detail->second);
  return name == nullptr || !finding.is_from_scan
             ? title_of(finding)
             : concat(name->substr(0, name->find('<')), ": ", title_of(finding));
}

std::string class_sentence(const ClassNote& note) {
  return concat(state_sentence(note), note.remedy.empty() ? "" : "\nIn heddle.toml: ", note.remedy);
}

Lines class_lines(const std::vector<ClassNote>& classes) {
  std::vector<std::string> tested;
  for (const ClassNote& note : classes) {
    if (note.state == ClassState::Tested) tested.push_back(name_with_owner(note));
  }
  Lines lines = tested.empty() ? Lines() : wrap(concat("Tested: ", join(tested, ", "), '.'), "  ");
  for (const ClassState state : {ClassState::PartlyTested, ClassState::Untested}) {
    for (const ClassNote& note : classes) {
      if (note.state != state) continue;
      llvm::append_range(lines, wrap(state_sentence(note), "  "));
      // It is there to be copied, and so stays on one line.
      if (!note.remedy.empty()) lines.push_back("    heddle.toml: " + printable(note.remedy));
    }
  }
  return lines;
}

std::string class_counts(const std::vector<ClassNote>& classes) {
  const auto count = [&](ClassState state) {
    return with_commas(std::ranges::count(classes, state, &ClassNote::state));
  };
  return concat(counted(classes.size(), "candidate"), ": ", count(ClassState::Tested), " tested, ",
                count(ClassState::PartlyTested), " partly tested, ", count(ClassState::Untested),
                " untested");
}

}  // namespace heddle
