#include "jobs/reproduce/classes.h"

#include <algorithm>
#include <map>

namespace heddle {
namespace {

struct NamedClass {
  const ClassSummary* summary;
  std::string instance;
};

bool is_template(const ClassSummary& summary) { return summary.name.ends_with('>'); }

// Outermost first, as the paper chooses.
std::vector<NamedClass> classes_in_stacks(const std::vector<CrashReport>& reports,
                                          const std::vector<ClassSummary>& classes) {
  std::multimap<std::string, std::pair<FunctionName, const ClassSummary*>> unseen;  // By the last part.
  for (const ClassSummary& summary : classes) {
    FunctionName type = parse_function_name(summary.name);
    const bool is_standard = summary.name.starts_with("std::") || summary.name.starts_with("__");
    if (!type.empty() && !(summary.is_included && is_standard))
      unseen.emplace(type.parts.back(), std::pair(type, &summary));
  }
  std::vector<NamedClass> named;
  const auto look_up = [&](FunctionName owner, bool drops_name) {
    if (owner.parts.empty()) return;
    // With line tables alone, a constructor or a destructor has only its own name.
    if (drops_name && owner.parts.size() > 1) owner.parts.pop_back();
    if (owner.parts.back().starts_with('~')) owner.parts.back().erase(0, 1);
    owner.lambda = false;
    for (auto [entry, end] = unseen.equal_range(owner.parts.back()); entry != end;) {
      const auto& [type, summary] = entry->second;
      const bool is_it = same_function(owner, type);
      if (is_it) named.push_back({summary, is_template(*summary) ? owner.instance() : ""});
      entry = is_it ? unseen.erase(entry) : std::next(entry);
    }
  };
  for (const CrashReport& report : reports) {
    for (const PastedStack& stack : report.stacks) {
      for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend(); ++frame) {
        look_up(frame->function, true);
        look_up(frame->function, false);
      }
    }
  }
  return named;
}

}  // namespace

std::vector<std::string> infer_classes(const std::vector<CrashReport>& reports,
                                       const std::vector<ClassSummary>& classes) {
  const std::vector<NamedClass> named = classes_in_stacks(reports, classes);
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  const auto add_named = [&](auto is_wanted) {
    for (const auto& [summary, instance] : named) {
      if (!is_wanted(*summary)) continue;
      add(instance);
      add(summary->name);
    }
  };
  // The frames may be those of a base or a member, or have lost their names.
  const bool is_alone = std::ranges::count(classes, false, &ClassSummary::is_included) == 1;
  const auto add_plausible = [&](bool templates) {
    for (const ClassSummary& one : classes) {
      if (!one.is_included && (one.synchronises || is_alone) && is_template(one) == templates) add(one.name);
    }
  };
  add_named([](const ClassSummary& one) { return one.synchronises; });
  add_named([](const ClassSummary& one) { return !one.is_included; });
  add_plausible(false);
  // Of a template that the stack does not name, the arguments are a guess. Those of its base are not.
  if (const auto base =
          std::ranges::find_if(named, [](const NamedClass& one) { return one.summary->is_included; });
      base != named.end())
    add(base->instance);
  add_plausible(true);
  add_named([](const ClassSummary& /*any*/) { return true; });
  // The frames of a C API name neither its handle nor its module.
  for (const ClassSummary& one : classes) {
    if (!one.is_included) add(one.name);
  }
  return names;
}

std::vector<std::string> shared_classes(const std::vector<ClassSummary>& classes) {
  std::vector<std::string> names;
  for (const ClassSummary& one : classes) {
    if (one.synchronises) names.push_back(one.name);
  }
  const auto first = std::ranges::find(classes, false, &ClassSummary::is_included);
  if (names.empty() && first != classes.end()) names.push_back(first->name);
  return names;
}

}  // namespace heddle
