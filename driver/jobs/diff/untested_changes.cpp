#include "jobs/diff/untested_changes.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "analysis/site_kinds.h"
#include "explore/names.h"
#include "support/files.h"

namespace heddle {
namespace {

bool holds_line(const SourceRange& range, const std::string& file, uint32_t line) {
  return line >= range.first_line && line <= range.last_line && file == range.file;
}

// A macro can define several functions on one line.
bool is_compiled_as(const WrittenFunction& function, const ReachedFunction& compiled) {
  if (!holds_line(function.source, compiled.file, compiled.line)) return false;
  const std::string name = unqualified_name(function.name);
  return name.starts_with("operator") || name == unqualified_name(compiled.name);
}

// The sites of the changed functions of one version, line by line.
class ChangedLines {
 public:
  ChangedLines(const Versions& versions, const WrittenCode& code, Version version,
               const std::set<SiteId>& covered) {
    std::set<std::string> files;
    for (const WrittenFunction& function : code.functions(version)) {
      if (function.is_changed) files.insert(function.source.file);
    }
    const SiteTable& sites = versions[version].sites();
    std::map<std::string_view, std::string> paths;
    for (SiteId id = 1; id <= sites.size() && !files.empty(); ++id) {
      const Site site = sites.site(id);
      if (!shows_in_coverage(site)) continue;
      for (const RawFrame& frame : sites.raw_frames(id)) {
        const auto [path, is_new] = paths.try_emplace(frame.file);
        if (is_new) path->second = absolute_path(std::string(frame.file));
        if (!files.contains(path->second)) continue;
        Line& line = lines_[{path->second, frame.line}];
        line.ran |= covered.contains(id);
        if (!synchronises(site)) continue;
        const Action action = {site.kind, site.callee, site.object};
        line.actions.insert(action);
        if (!versions.matching().is_matched(version, id)) line.unmatched.insert(action);
      }
    }
  }

  // False if coverage cannot tell.
  bool never_ran(const WrittenFunction& function) const {
    const auto lines = lines_in(function);
    return !lines.empty() && std::ranges::none_of(lines, [](const auto& line) { return line.second.ran; });
  }

  // Whether it synchronises in a way that the other version does not.
  bool synchronises_differently(const WrittenFunction& function) const {
    return std::ranges::any_of(lines_in(function),
                               [](const auto& line) { return !line.second.unmatched.empty(); });
  }

  // A line that does so and never ran. Of several sites that do the same, any may be the unmatched one.
  std::optional<uint32_t> missed_synchronisation(const WrittenFunction& function) const {
    std::set<Action> unmatched;
    for (const auto& [place, line] : lines_in(function))
      unmatched.insert(line.unmatched.begin(), line.unmatched.end());
    for (const auto& [place, line] : lines_in(function)) {
      if (!line.ran &&
          std::ranges::any_of(line.actions, [&](const Action& action) { return unmatched.contains(action); }))
        return place.second;
    }
    return std::nullopt;
  }

 private:
  using Action = std::tuple<SiteKind, std::string_view, std::string_view>;  // With its callee and its object.
  struct Line {
    bool ran = false;
    std::set<Action> actions;
    std::set<Action> unmatched;
  };
  using Lines = std::map<std::pair<std::string, uint32_t>, Line>;

  std::ranges::subrange<Lines::const_iterator> lines_in(const WrittenFunction& function) const {
    const SourceRange& range = function.source;
    return {lines_.lower_bound({range.file, range.first_line}),
            lines_.upper_bound({range.file, std::max(range.first_line, range.last_line)})};
  }

  Lines lines_;
};

class UntestedFinder {
 public:
  UntestedFinder(const Versions& versions, const WrittenCode& code, const Tested& tested)
      : versions_(versions),
        code_(code),
        tested_(tested),
        subject_(versions[Version::New]),
        lines_{{ChangedLines(versions, code, Version::Old, tested.sites[Version::Old]),
                ChangedLines(versions, code, Version::New, tested.sites[Version::New])}} {}

  std::vector<UntestedChange> run() {
    for (const WrittenFunction& function : code_.functions(Version::New)) {
      if (code_.belongs_to_class(function.name) && !function.is_private) check_member(function);
      if (function.is_changed && needs_coverage(Version::New, function)) check_coverage(function);
    }
    check_removed_synchronisation();
    check_operations();
    for (const Version version : kVersions) check_files(version);
    for (const std::string& source : code_.unreadable())
      add(display_path(source), "it may define a method, and Clang cannot read it");
    return std::move(found_);
  }

 private:
  void add(const std::string& what, const std::string& reason, bool by_request = false) {
    if (std::ranges::count(found_, what, &UntestedChange::what) > 0) return;
    found_.push_back({what, reason, by_request || !subject_.recipe().options.scenarios.empty()});
  }

  std::string place_of(Version version, const std::string& file, uint32_t line) const {
    const std::string path =
        std::filesystem::path(file).lexically_proximate(versions_.checkouts()[version].folder);
    return concat(lies_in(file, versions_.checkouts()[version].root) ? path : display_path(file), ':', line);
  }

  std::string label_of(const WrittenFunction& function) const {
    return concat(function.name, " (",
                  place_of(Version::New, function.source.file, function.source.first_line), ")");
  }

  // None if the harness lacks it.
  std::optional<Operations> callers_of(Version version, const WrittenFunction& function) const {
    std::optional<Operations> callers;
    for (const ReachedFunction& compiled : versions_.code(version).functions) {
      if (!is_compiled_as(function, compiled)) continue;
      if (!callers) callers.emplace();
      callers->insert(compiled.operations.begin(), compiled.operations.end());
    }
    return callers;
  }

  // An operation that compiles to what it did before needs no test.
  bool is_settled(uint32_t operation) const {
    return tested_.operations.contains(operation) || !versions_.change().includes(Version::New, operation);
  }

  bool is_reached(const WrittenFunction& function) const {
    const std::optional<Operations> callers = callers_of(Version::New, function);
    return callers && (callers->empty() ||
                       std::ranges::any_of(*callers, [&](uint32_t caller) { return is_settled(caller); }));
  }

  // Only changed operations reach it, and one of them was tested.
  bool needs_coverage(Version version, const WrittenFunction& function) const {
    const Operations callers = callers_of(version, function).value_or(Operations());
    const auto was_tested = [&](uint32_t caller) {
      const std::optional<uint32_t> now =
          version == Version::New ? caller : versions_.counterparts(version)[caller];
      return now && tested_.operations.contains(*now);
    };
    return std::ranges::any_of(callers, was_tested) && std::ranges::all_of(callers, [&](uint32_t one) {
             return versions_.change().includes(version, one);
           });
  }

  bool is_left_out(const WrittenFunction& function) const {
    const ClassOptions& options = subject_.recipe().options;
    const std::string name = unqualified_name(function.name);
    const auto names_it = [&](const std::string& pattern) { return method_matches(pattern, name); };
    if (std::ranges::any_of(options.exclude, names_it)) return true;
    const UncalledMethod* skipped = skipped_as(name);
    if (skipped != nullptr) return skipped->by_request;
    return !options.methods.empty() && !callers_of(Version::New, function) &&
           std::ranges::none_of(options.methods, names_it);
  }

  // Of several overloads, one that the user did not ask to leave out.
  const UncalledMethod* skipped_as(const std::string& name) const {
    const UncalledMethod* found = nullptr;
    for (const UncalledMethod& method : subject_.model().skipped) {
      if (method.name == name && (found == nullptr || found->by_request)) found = &method;
    }
    return found;
  }

  std::string why_uncalled(const WrittenFunction& member) const {
    if (const UncalledMethod* skipped = skipped_as(unqualified_name(member.name))) return skipped->reason;
    for (const uint32_t caller : callers_of(Version::New, member).value_or(Operations())) {
      if (tested_.objections.contains(caller)) return tested_.objections.at(caller);
    }
    if (!member.is_linked) return "its source is not among those that were compiled";
    return is_left_out(member) ? "left out by --method or --exclude" : "no test that was run calls it";
  }

  bool has_changed_synchronisation(const WrittenFunction& function) const {
    return lines_[Version::New].synchronises_differently(function) ||
           std::ranges::any_of(code_.functions(Version::Old), [&](const WrittenFunction& before) {
             return before.is_changed && before.name == function.name &&
                    lines_[Version::Old].synchronises_differently(before);
           });
  }

  // A helper that other callers have tested may still have left its lock to them.
  void check_member(const WrittenFunction& member) {
    const bool is_called = is_reached(member);
    for (const WrittenFunction* function : code_.reach_of(member)) {
      if (!function->is_changed) continue;
      if (is_called) {
        if (!function->is_linked && !code_.belongs_to_class(function->name))
          add(label_of(*function), "its source is not among those that were compiled");
        continue;
      }
      // The compiler evaluates a constant, which then counts in the code of its callers.
      if (function->is_constexpr && skipped_as(unqualified_name(member.name)) == nullptr) continue;
      if (is_reached(*function) && !has_changed_synchronisation(*function)) continue;
      add(function == &member ? label_of(member) : concat(label_of(member), ", which calls ", function->name),
          why_uncalled(member), is_left_out(member));
      named_.insert(unqualified_name(member.name));
      return;
    }
  }

  void check_coverage(const WrittenFunction& function) {
    const ChangedLines& lines = lines_[Version::New];
    if (lines.never_ran(function)) {
      add(label_of(function), "no test reached it", is_left_out(function));
    } else if (const std::optional<uint32_t> line = lines.missed_synchronisation(function)) {
      add(label_of(function), concat("its synchronisation has changed, and no test reached line ", *line),
          is_left_out(function));
    }
  }

  void check_removed_synchronisation() {
    for (const WrittenFunction& before : code_.functions(Version::Old)) {
      if (!before.is_changed || !needs_coverage(Version::Old, before)) continue;
      const std::optional<uint32_t> line = lines_[Version::Old].missed_synchronisation(before);
      const auto is_named = [&](const UntestedChange& change) {
        return change.what.starts_with(before.name + " (");
      };
      if (!line || std::ranges::any_of(found_, is_named)) continue;
      add(before.name,
          concat("its synchronisation has changed, and no test reached ",
                 place_of(Version::Old, before.source.file, *line), " of the old version"),
          is_left_out(before));
    }
  }

  // Code can change without its text, as with the layout of the class.
  void check_operations() {
    const std::vector<Operation>& operations = subject_.model().operations;
    for (uint32_t index = 0; index < operations.size(); ++index) {
      const Operation& operation = operations[index];
      const bool could_be_called = runs_in_threads(subject_, index) && !tested_.objections.contains(index);
      if (is_settled(index) || named_.contains(operation.name)) continue;
      if (could_be_called || tested_.operations.empty()) {
        add(operation.signature, tested_.objections.contains(index) ? tested_.objections.at(index)
                                                                    : "no test that was run calls it");
      }
    }
    if (versions_.change().affects_all && tested_.operations.empty() && found_.empty())
      add(subject_.model().name, "what sets it up has changed, and no test was run");
  }

  // As through CPATH, a response file, or an absolute path in an #include.
  void check_files(Version version) {
    const Checkout& checkout = versions_.checkouts()[version];
    for (const std::string& file : code_.files(version)) {
      const std::string own = counterpart(versions_.checkouts(), version, file).value_or(file);
      if (own == file || !std::filesystem::is_regular_file(own) || have_same_bytes(own, file)) continue;
      found_.push_back({std::filesystem::path(own).lexically_proximate(checkout.folder),
                        concat("the ", name_of(version), " version was compiled with ", display_path(file),
                               " in place of its own; name its folder with -I")});
    }
  }

  const Versions& versions_;
  const WrittenCode& code_;
  const Tested& tested_;
  const ClassUnderTest& subject_;
  Both<ChangedLines> lines_;
  std::set<std::string> named_;  // The methods in `found_`.
  std::vector<UntestedChange> found_;
};

}  // namespace

std::vector<UntestedChange> untested_changes(const Versions& versions, const WrittenCode& code,
                                             const Tested& tested) {
  return UntestedFinder(versions, code, tested).run();
}

}  // namespace heddle
