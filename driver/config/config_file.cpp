#include "config/config_file.h"

#include <algorithm>

#include "config/toml_file.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr int64_t kConfigFormat = 1;

Suppression read_suppression(const TomlFile& file, const toml::node& node) {
  Suppression rule;
  std::string reason;
  file.assign_all({{"kind", "", "", Option::Arity::One,
                    [&](const std::string& text) { rule.kind = parse_finding_kind(text); }},
                   text_option("function", "", "", rule.function),
                   text_option("file", "", "", rule.file),
                   text_option("variable", "", "", rule.variable),
                   text_option("reason", "", "", reason)},
                  node, "suppression");
  if (!rule.kind && rule.function.empty() && rule.file.empty() && rule.variable.empty()) {
    file.fail(node, "a suppression needs a kind, a function, a file or a variable");
  }
  return rule;
}

void read_suppressions(const TomlFile& file, const toml::node& node, std::vector<Suppression>& rules) {
  if (!node.is_array()) return rules.push_back(read_suppression(file, node));
  for (const toml::node& element : *node.as_array()) rules.push_back(read_suppression(file, element));
}

void read_class_tables(const TomlFile& file, const toml::node& node, std::vector<ClassTable>& tables) {
  std::vector<std::pair<std::string, const toml::node*>> entries;
  for (const auto& [name, entry] : file.table(node, "class")) entries.emplace_back(name.str(), &entry);
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.second->source().begin.line; });
  for (const auto& [name, entry] : entries) {
    if (!entry->is_table())
      file.fail(*entry, "a class's options go in a table such as [class.\"lib::Queue\"]");
    ClassOptions scratch;
    tables.push_back({name, file.assign_all(class_option_table(scratch), *entry, name)});
  }
}

}  // namespace

void apply_config(std::string_view text, const std::string& path, Settings& settings,
                  const CommandTables& commands) {
  const TomlFile file(text, path);
  ClassOptions scratch;
  const OptionTable class_options = class_option_table(scratch);
  OptionTable options = search_option_table(settings.search);
  std::ranges::copy(report_option_table(settings.search), std::back_inserter(options));
  std::ranges::copy(class_options, std::back_inserter(options));
  std::vector<std::string> other_keys = {"format", "class", "suppression"};
  for (const auto& [name, table] : commands) other_keys.push_back(name);

  // A later format may have keys that this one lacks, so look at it first.
  if (const toml::node* format = file.root().get("format");
      format && format->value<int64_t>() != kConfigFormat) {
    file.fail(*format, concat("this Heddle reads configuration files of format ", kConfigFormat, " only"));
  }
  settings.class_tables = {{"*", {}}};
  for (const auto& [key, node] : file.root()) {
    const std::string name = canonical_key(key);
    if (name == "class") {
      read_class_tables(file, node, settings.class_tables);
    } else if (name == "suppression" || name == "suppressions" ||
               (name == "suppress" && node.is_array_of_tables())) {
      read_suppressions(file, node, settings.search.suppressions);
    } else if (commands.contains(name)) {
      file.assign_all(commands.at(name), node, key);
    } else if (name != "format") {
      Assignment assignment = file.assign(options, key, node, other_keys);
      if (std::ranges::count(class_options, assignment.option, &Option::name) > 0) {
        settings.class_tables.front().assignments.push_back(std::move(assignment));
      }
    }
  }
}

}  // namespace heddle
