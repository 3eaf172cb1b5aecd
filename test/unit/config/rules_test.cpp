#include "config/rules.h"

#include <gtest/gtest.h>

#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string words_cell(const RuleRow& row) {
  std::vector<std::string> parts;
  if (!row.words.empty()) parts.push_back(concat('`', row.words, '`'));
  if (!row.also.empty()) parts.push_back(concat("with `", row.also, '`'));
  if (!row.unless.empty()) parts.push_back(concat("not `", row.unless, '`'));
  return join(parts, ", ");
}

std::string manual_table(RuleKind kind) {
  std::string text = "\n| Rule | Looks at | Words | Effect | Overridden by |\n|---|---|---|---|---|\n";
  for (const RuleRow& row : rule_table()) {
    if (row.kind != kind) continue;
    const std::string name = &row == &head_of(row.rule) ? concat('`', row.name, '`') : "";
    const std::string option = row.option.empty() ? "" : concat('`', row.option, '`');
    text +=
        concat("| ", name, " | ", row.when, " | ", words_cell(row), " | ", row.effect, " | ", option, " |\n");
  }
  return text + "\n";
}

TEST(Rules, TheManualListsThemAll) {
  const std::string manual = read_file(MANUAL "classes.md");
  for (const RuleKind kind : {RuleKind::Weakens, RuleKind::Guesses, RuleKind::Advises}) {
    const std::string table = manual_table(kind);
    EXPECT_NE(manual.find(table), std::string::npos) << "docs/classes.md must have:\n" << table;
  }
}

TEST(Rules, ANameOrAGlobSwitchesOffEveryRowOfARule) {
  const RuleSet rules({"timer", "unsafe-*"});
  for (const RuleRow& row : rule_table())
    EXPECT_EQ(rules.has(row.rule), row.name != "timer" && !row.name.starts_with("unsafe-")) << row.name;
  EXPECT_TRUE(RuleSet().matches(Rule::UnsafeName, "sizeUnsafe"));
  EXPECT_FALSE(rules.matches(Rule::UnsafeName, "sizeUnsafe"));
}

}  // namespace
}  // namespace heddle
