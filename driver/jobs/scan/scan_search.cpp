#include "jobs/scan/scan_search.h"

#include <llvm/ADT/STLExtras.h>

#include "heddle/abi/wire.h"
#include "jobs/scan/class_notes.h"
#include "report/formats.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr double kDefaultSecondsOfClass = 4;
constexpr double kLeastDefaultSeconds = 10;
// A further round starts each search anew, which is not worth less.
constexpr double kLeastSecondsOfFurtherRound = 2;

}  // namespace

ScanSearch::ScanSearch(const Project& project, const std::vector<ScanCandidate>& candidates,
                       std::set<const FunctionFacts*> in_threads, const Settings& settings,
                       Reporter& reporter, Budget& budget, const ProjectChange* change)
    : project_(project),
      candidates_(candidates),
      in_threads_(std::move(in_threads)),
      settings_(settings),
      reporter_(reporter),
      budget_(budget),
      change_(change),
      entries_(candidates.size()) {}

bool ScanSearch::should_stop() const {
  return interrupted() || (settings_.search.fail_fast && !reporter_.report().findings.empty());
}

void ScanSearch::run(const std::vector<size_t>& chosen) {
  const SearchOptions& options = settings_.search;
  std::vector<size_t> direct;
  std::vector<size_t> helpers;
  for (const size_t index : chosen) {
    const ScanCandidate& candidate = candidates_[index];
    entries_[index].learnt = load_learnt(candidate, options);
    entries_[index].is_repeat = change_ == nullptr && entries_[index].learnt.searches > 0;
    if (!candidate.owners.empty()) {
      helpers.push_back(index);
    } else if (!candidate.approaches.empty()) {
      direct.push_back(index);
    } else {
      entries_[index].note =
          untested_note(candidate, "it is private, and no public candidate reaches it", skip_line(candidate));
    }
  }
  total_ = direct.size();
  slots_ = std::clamp<size_t>(direct.size(), 1, options.jobs);
  if (options.seconds || !options.executions) {
    const double of_classes =
        kDefaultSecondsOfClass * static_cast<double>(chosen.size()) / static_cast<double>(slots_);
    shares_.emplace(options.seconds.value_or(std::max(kLeastDefaultSeconds, of_classes)), slots_);
  }
  // A comparison has no further round.
  run_round(direct, helpers.size() / 4, change_ != nullptr);
  const std::vector<size_t> alone = settle_helpers(helpers);
  total_ += alone.size();
  run_round(alone, 0, change_ != nullptr);
  spend_rest(chosen);
  settle_helpers(helpers);

  std::vector<ClassNote>& notes = reporter_.report().scope.classes.emplace();
  for (const auto& [note, names] : notes_)
    reporter_.report().scope.notes.push_back(concat(some_of(names), ": ", note));
  for (const size_t index : chosen) {
    if (entries_[index].is_unchanged) continue;
    notes.push_back(entries_[index].note.value_or(
        should_stop() ? untested_note(candidates_[index], "the scan ended before its turn")
                      : untested_note(candidates_[index],
                                      "the time was up before its turn; the next scan starts with it",
                                      concat("time = \"", 2 * chosen.size(), "s\""))));
  }
}

// Those that still reach new code get it. A time that the user has given is spent in any case.
void ScanSearch::spend_rest(const std::vector<size_t>& chosen) {
  while (shares_ && !should_stop()) {
    std::vector<size_t> round;
    llvm::copy_if(chosen, std::back_inserter(round), [&](size_t index) {
      return entries_[index].is_built && (settings_.search.seconds || !entries_[index].is_repeat);
    });
    const auto is_growing = [&](size_t index) { return entries_[index].learnt.is_growing; };
    const bool is_last = llvm::none_of(round, is_growing);
    if (is_last && !settings_.search.seconds) return;
    std::erase_if(round, [&](size_t index) {
      return is_last ? entries_[index].note->state == ClassState::Untested : !is_growing(index);
    });
    round.resize(std::min(round.size(),
                          static_cast<size_t>(std::max(shares_->left(), 0.0) / kLeastSecondsOfFurtherRound)));
    if (round.empty()) return;
    run_round(round, 0, true);
    if (is_last) return;
  }
}

// `later` classes will want their share of the time after these.
void ScanSearch::run_round(std::vector<size_t> round, size_t later, bool is_last) {
  // If the time does not suffice for all, those that earlier scans left out go first.
  std::ranges::sort(round, {},
                    [&](size_t index) { return std::pair(entries_[index].learnt.searches, index); });
  for (size_t next = 0; true;) {
    while (next < round.size() && children_.running() < slots_ && !should_stop() &&
           start(round[next], round.size() - next + later, is_last))
      ++next;
    if (children_.running() == 0) return;
    Words names;
    for (const size_t index : running_) names.push_back(candidates_[index].name);
    reporter_.set_activity(concat(done_, '/', total_, ' ', join(names, ", ")));
    if (should_stop()) children_.interrupt();
    finish(children_.wait());
  }
}

// False if there is no time for it.
bool ScanSearch::start(size_t index, size_t waiting, bool is_last_round) {
  Entry& entry = entries_[index];
  if (shares_) {
    entry.share = shares_->take(waiting, is_last_round);
    if (entry.share.at_most == 0) return false;
  }
  running_.insert(index);
  children_.start(index, [&] {
    return wire::encode(run_task({recipes_of(candidates_[index], project_, settings_),
                                  options_for_one(settings_.search, slots_), entry.share, entry.learnt,
                                  reporter_.wants_passing(), entry.is_repeat, change_}));
  });
  return true;
}

void ScanSearch::finish(const ChildResult& ended) {
  const size_t index = ended.task;
  const ScanCandidate& candidate = candidates_[index];
  Entry& entry = entries_[index];
  running_.erase(index);
  entry.is_built = false;
  ClassResult result;
  if (!ended.bytes || !wire::decode(*ended.bytes, result))
    return set_note(index, untested_note(candidate, ended.failure, skip_line(candidate)));
  Report report = parse_report(result.report, candidate.name);
  if (shares_) shares_->settle(entry.share, std::min(report.stats.search_seconds, entry.share.at_most));
  budget_.count_tests(report.stats.tests);
  budget_.count_executions(report.stats.executions, report.stats.steps, report.stats.forgot_stores);
  budget_.count_building(report.stats.build_seconds / static_cast<double>(slots_));
  if ((entry.is_unchanged = result.is_unchanged)) {
    notes_["What can be called compiles to the same code as before."].push_back(candidate.name);
    return reporter_.say(concat('[', ++done_, '/', total_, "] ", candidate.name, ": unchanged"));
  }
  for (const std::string& note : entry.note ? Words() : result.notes) notes_[note].push_back(candidate.name);
  entry.is_built = result.learnt.searches > entry.learnt.searches;
  entry.learnt = std::move(result.learnt);
  if (entry.is_built) save_learnt(candidate, settings_.search, entry.learnt);

  ClassNote note = searched_note(candidate, report, result.remedy);
  for (const std::string& warning : result.warnings) {
    note.notes.push_back(warning);
    reporter_.warn(warning);
  }
  const ClassRecipe recipe = recipes_of(candidate, project_, settings_)[result.recipe];
  take_findings(index, recipe, report, note);
  Scope& scope = reporter_.report().scope;
  scope.threads = std::max(scope.threads, report.scope.threads);
  scope.calls = std::max(scope.calls, report.scope.calls);
  for (RuleNote& rule : report.scope.rules) {
    rule.methods = {candidate.name};
    add_rule(scope, rule);
  }
  if (const RuleRow& roles = row_of(Rule::OneProducer); guesses_roles(candidate, settings_))
    add_rule(scope, {std::string(roles.name), std::string(roles.effect), true, {candidate.name}});
  if (const RuleRow& rule = row_of(Rule::Assignment);
      !candidate.unlocked.empty() && llvm::is_contained(recipe.options.exclude, candidate.unlocked.front()))
    add_rule(scope, {std::string(rule.name), std::string(rule.effect), true, {candidate.name}});
  add_coverage(scope.coverage, report.scope.coverage);
  if (!candidate.is_internal) add_coverage(entry.coverage, report.scope.coverage);
  reporter_.report().suppressed += report.suppressed;
  set_note(index, std::move(note));
}

void ScanSearch::take_findings(size_t index, const ClassRecipe& recipe, Report& report, ClassNote& note) {
  for (std::vector<Finding>* list : {&report.findings, &report.other_findings}) {
    for (Finding& finding : *list) {
      finding.details["class"] = recipe.class_name;
      finding.is_from_scan = true;
      finding.schedule.recipe = recipe;
      rank_finding(finding, candidates_[index], in_threads_);
      const std::string id = finding.id;
      if (const std::string excuse = finding.excuse; excuse.empty()) {
        reporter_.add(std::move(finding));
      } else {
        reporter_.add_other(std::move(finding), excuse);
      }
      if (!reporter_.finding_id(id).empty()) note.findings.push_back(id);
    }
  }
}

void ScanSearch::set_note(size_t index, ClassNote note) {
  std::optional<ClassNote>& known = entries_[index].note;
  if (known) return merge_notes(*known, std::move(note));
  reporter_.say(concat('[', ++done_, '/', total_, "] ", note.name, ": ",
                       kClassStateWords[static_cast<size_t>(note.state)],
                       note.findings.empty() ? "" : ", " + counted(note.findings.size(), "finding")));
  known = std::move(note);
}

std::vector<size_t> ScanSearch::settle_helpers(const std::vector<size_t>& helpers) {
  std::vector<size_t> alone;
  for (const size_t index : helpers) {
    const ScanCandidate& helper = candidates_[index];
    std::optional<ClassNote>& known = entries_[index].note;
    std::optional<ClassNote> best;
    for (const size_t owner : helper.owners) {
      ClassNote note = helper_note(helper, candidates_[owner], entries_[owner].coverage);
      if (!best || note.tested_methods > best->tested_methods) best = std::move(note);
    }
    // Alone, one that does not lock would be blamed for calls that its owner keeps apart.
    const bool stands_alone = helper.sign <= Sign::Annotation && !helper.approaches.empty();
    // Then none of their tests can tell its versions apart.
    if (!known && !stands_alone &&
        llvm::all_of(helper.owners, [&](size_t owner) { return entries_[owner].is_unchanged; }))
      entries_[index].is_unchanged = true;
    if (!best) continue;
    if (best->state == ClassState::Untested && stands_alone) {
      alone.push_back(index);
    } else if (!known || known->executions == 0) {
      known = std::move(best);
    }
  }
  return alone;
}

}  // namespace heddle
