#include "jobs/scan/scan.h"

#include <llvm/ADT/STLExtras.h>

#include "jobs/scan/class_notes.h"
#include "jobs/scan/scan_search.h"
#include "report/class_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

class ScanJob {
 public:
  ScanJob(const ScanOptions& options, const Settings& settings)
      : options_(options),
        settings_(settings),
        budget_(settings.search),
        reporter_("scan", settings.search, budget_) {}

  int run() {
    const Project project = open_project(options_.folder, settings_.class_options("").build_dir,
                                         settings_.rest, absolute_path(settings_.search.out));
    if (!options_.since.empty()) change_.emplace(project, options_.since);
    if (options_.lists_only) return list(project);
    return reporter_.conduct([&] { search(project); });
  }

 private:
  ProjectIndex read(const Project& project) {
    const Budget::Building building(budget_);
    return {project, settings_.search.jobs,
            [&](const std::string& file) { reporter_.set_activity("reading " + display_path(file)); }};
  }

  bool is_skipped(const ScanCandidate& candidate) const {
    return llvm::any_of(options_.skips, [&](const std::string& pattern) {
      const std::string path = absolute_path(pattern);
      return names_class(pattern, candidate.name) || glob_matches(path, candidate.file) ||
             glob_matches(path + "/*", candidate.file);
    });
  }

  // A helper goes to the shard of its first owner.
  std::vector<size_t> choose(const std::vector<ScanCandidate>& candidates, const ProjectIndex& facts) {
    const SearchOptions& search = settings_.search;
    std::vector<size_t> chosen;
    Words skipped;
    const ChangedCode changed = change_ ? change_->code_in(facts) : ChangedCode();
    for (const auto& [index, candidate] : llvm::enumerate(candidates)) {
      if (change_ && !changed.reaches(candidate)) continue;
      const size_t leader = candidate.owners.empty() ? index : candidate.owners.front();
      const auto place = llvm::count_if(llvm::ArrayRef(candidates).take_front(leader),
                                        [](const ScanCandidate& one) { return one.owners.empty(); });
      if (is_skipped(candidate)) {
        skipped.push_back(candidate.name);
      } else if (place % search.shards == search.shard) {
        chosen.push_back(index);
      }
    }
    if (!skipped.empty())
      reporter_.report().scope.notes.push_back(concat("--skip left out ", some_of(skipped), '.'));
    return chosen;
  }

  std::vector<ScanCandidate> candidates_of(const Project& project, const ProjectIndex& index,
                                           Sharing& sharing) const {
    std::vector<ScanCandidate> candidates = find_candidates(project, index, sharing, options_.classes);
    for (const std::string& name : options_.classes) {
      const auto is_named = [&](const ScanCandidate& one) {
        return names_class(name.substr(0, name.find('<')), one.name);
      };
      if (name == "*" || llvm::any_of(candidates, is_named)) continue;
      Words all;
      for (const auto& [key, one] : index.classes()) all.push_back(one.spelling);
      std::erase(all, "");
      throw Error(concat("the project has no class ", printable(name),
                         all.empty() ? "" : concat(". Did you mean ", nearest(name, all), '?')));
    }
    return candidates;
  }

  int list(const Project& project) {
    const ProjectIndex index = read(project);
    Sharing sharing(index);
    const std::vector<ScanCandidate> candidates = candidates_of(project, index, sharing);
    for (const size_t number : choose(candidates, index)) {
      const ScanCandidate& one = candidates[number];
      reporter_.say(concat(one.approaches.empty() ? one.name : one.approaches.front().class_name, " (",
                           display_path(one.file), "): ", sign_text(one.sign),
                           one.owners.empty() ? "" : "; a helper of " + candidates[one.owners.front()].name));
    }
    return kExitClean;
  }

  void note_unread_files(const Project& project, const ProjectIndex& index) {
    Words files;
    Words errors;
    for (const IndexedFile& file : index.files()) {
      if (file.error.empty() || !project.is_subject(file.path)) continue;
      files.push_back(display_path(file.path));
      errors.push_back(with_short_path(file.error));
    }
    if (files.empty()) return;
    Scope& scope = reporter_.report().scope;
    scope.notes.push_back(concat("These do not compile, and may hold further candidates: ", some_of(files),
                                 ". The first error: ", errors.front()));
    scope.details["unread_files"] = files;
  }

  void search(const Project& project) {
    Scope& scope = reporter_.report().scope;
    scope.subject = file_name(project.folder);
    scope.notes = project.notes;
    if (change_ && change_->is_empty()) {
      scope.classes.emplace();
      return scope.notes.push_back(concat("No C or C++ code has changed since ", change_->base(), '.'));
    }
    const ProjectIndex index = read(project);
    note_unread_files(project, index);
    Sharing sharing(index);
    const std::vector<ScanCandidate> candidates = candidates_of(project, index, sharing);
    const std::vector<size_t> chosen = choose(candidates, index);
    reporter_.say(concat("heddle: ", counted(chosen.size(), "candidate"), " in ",
                         counted(index.files().size(), "file")));
    if (change_ && !chosen.empty())
      change_->write_old_version(absolute_path("revisions", absolute_path(settings_.search.out)));
    ScanSearch(project, candidates, sharing.run_in_threads(), settings_, reporter_, budget_,
               change_ ? &*change_ : nullptr)
        .run(chosen);
    if (change_) {
      note_changed_lines(index, candidates, chosen);
      if (scope.classes.value_or(std::vector<ClassNote>()).empty()) return;
    }
    if (candidates.empty())
      throw Error(
          concat("nothing in ", scope.subject,
                 " locks, waits, starts a thread or uses atomics; name a class with --class (0 untested)"));
    // A shard may be left without a class.
    if (!chosen.empty() || settings_.search.shards == 1) require_tested();
  }

  void note_changed_lines(const ProjectIndex& index, const std::vector<ScanCandidate>& candidates,
                          const std::vector<size_t>& chosen) {
    std::set<const FunctionFacts*> reached;
    for (const size_t number : chosen)
      reached.insert(candidates[number].reached.begin(), candidates[number].reached.end());
    Scope& scope = reporter_.report().scope;
    scope.details["since"] = change_->base();
    if (chosen.empty())
      scope.notes.push_back(concat("The change since ", change_->base(), " reaches none of ",
                                   counted(candidates.size(), "candidate"), " in ",
                                   counted(index.files().size(), "file"), '.'));
    const Words lines = change_->lines_not_run(reached, scope.coverage);
    if (lines.empty()) return;
    scope.notes.push_back(concat("Changed lines that never ran concurrently: ", some_of(lines), '.'));
    scope.details["changed_lines_not_run"] = lines;
  }

  void require_tested() {
    const Report& report = reporter_.report();
    if (!report.findings.empty() || interrupted() || !report.scope.classes) return;
    const std::vector<ClassNote>& classes = *report.scope.classes;
    const size_t tested =
        classes.size() - std::ranges::count(classes, ClassState::Untested, &ClassNote::state);
    if (tested == 0) throw Error(concat("nothing was tested (", class_counts(classes), ')'));
    if (100 * tested < options_.required_percent * classes.size())
      throw Error(concat("--require-tested asks for ", options_.required_percent, " % (",
                         class_counts(classes), ')'));
  }

  const ScanOptions& options_;
  const Settings& settings_;
  Budget budget_;
  Reporter reporter_;
  std::optional<ProjectChange> change_;
};

}  // namespace

int scan(const ScanOptions& options, const Settings& settings) { return ScanJob(options, settings).run(); }

}  // namespace heddle
