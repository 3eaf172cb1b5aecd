#include "report/reporter.h"

#include <algorithm>

#include "report/causes.h"
#include "report/console.h"
#include "report/formats.h"
#include "report/outputs.h"
#include "report/presentation.h"
#include "report/suppression.h"
#include "report/text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostFullTexts = 20;
// Parsing takes thirty times a file's size in memory.
constexpr size_t kMostBaselineMegabytes = 32;

std::pair<SiteIdentity, SiteIdentity> race_sites(const Race& race, const SiteTable& sites) {
  return std::minmax({sites.site(race.earlier.site).identity, sites.site(race.later.site).identity});
}

std::set<std::string> racing_functions(const Finding& race) {
  std::set<std::string> functions;
  if (const Frame* frame = user_frame(race.stack)) functions.insert(frame->function);
  for (const LabelledStack& other : race.other_stacks) {
    if (const Frame* frame = user_frame(other.stack)) functions.insert(frame->function);
  }
  return functions;
}

}  // namespace

Reporter::Reporter(std::string command, const SearchOptions& options, const Budget& budget)
    : options_(options), budget_(budget), console_(std::make_unique<Console>(budget)) {
  report_.command = std::move(command);
  report_.seed = options.seed;
  report_.scope.memory_model = options.memory_model;
  report_.shard = options.shard;
  report_.shards = options.shards;
  if (report_.command != "replay" && report_.command != "merge")
    require_writable(absolute_path("schedule.toml", options.out));
  if (!options.baseline.empty()) {
    baseline_ = Baseline(parse_report(read_small_file(options.baseline, kMostBaselineMegabytes, "a baseline"),
                                      options.baseline));
  }
}

Reporter::~Reporter() = default;

int Reporter::conduct(const std::function<void()>& job) {
  try {
    job();
  } catch (const Stopped&) {
    report_.exhaustive = false;
  } catch (const Error& error) {
    report_.error = error.what();
  }
  try {
    finish();
  } catch (const Error&) {
    if (report_.error.empty()) throw;  // The first error is the one to tell.
  }
  if (!report_.error.empty()) throw Error(report_.error);
  if (!report_.findings.empty()) return kExitFinding;
  return report_.interrupted ? kExitError : kExitClean;
}

bool Reporter::is_new(const Finding& sketch) {
  if (ignores(sketch.kind) || hidden_sketches_.contains(sketch.id)) return false;
  const auto known = id_of_sketch_.find(sketch.id);
  if (known == id_of_sketch_.end()) return true;
  if (Finding* finding = cluster(known->second)) finding->count += sketch.count;
  return false;
}

bool Reporter::add(Finding finding, const std::string& sketch_id) {
  if (baseline_.holds(finding)) {
    add_other(std::move(finding), "in the baseline", sketch_id);
    return false;
  }
  if (finding.in_doubt) {
    add_other(std::move(finding), kNotConfirmed, sketch_id);
    return false;
  }
  if (!admit(finding, sketch_id)) return false;
  if (finding.related_race.empty()) finding.related_race = related_race(finding);
  prepare(finding);
  const auto alike = std::ranges::find_if(report_.findings, [&](const Finding& known) {
    return known.kind == finding.kind && have_one_cause(known, finding);
  });
  if (alike != report_.findings.end() && !every_event_) {
    console_->print({brief_text(finding, "like " + alike->id), ""});
  } else if (full_texts_ == kMostFullTexts) {
    console_->print({brief_text(finding, finding.id), ""});
  } else {
    ++full_texts_;
    const std::string seconds = fixed(budget_.stats().search_seconds, 2) + " s";
    console_->print(
        finding_text(finding, finding.found_in.empty() ? "" : concat(finding.found_in, ", ", seconds)),
        Console::Style::Finding);
  }
  keep(std::move(finding), report_.findings);
  console_->set_findings(report_.findings.size());
  return true;
}

void Reporter::add_other(Finding finding, const std::string& why, const std::string& sketch_id) {
  if (!admit(finding, sketch_id)) return;
  finding.excuse = why;
  prepare(finding);
  console_->print({brief_text(finding, why)});
  keep(std::move(finding), report_.other_findings);
}

void Reporter::note_unrepeated(const Finding& sketch) { unrepeated_.try_emplace(sketch.id, sketch); }

std::string Reporter::finding_id(const std::string& sketch_id) const {
  const auto known = id_of_sketch_.find(sketch_id);
  if (known == id_of_sketch_.end()) return "";
  return std::ranges::count(report_.findings, known->second, &Finding::id) > 0 ? known->second : "";
}

bool Reporter::wants_passing() const {
  // The reports of shards are there to be merged, perhaps into a page.
  return keeps_passing_ || !options_.html.empty() || (options_.shards > 1 && !options_.json.empty());
}

bool Reporter::should_stop() const {
  return budget_.exhausted() || !report_.error.empty() || (options_.fail_fast && !report_.findings.empty());
}

void Reporter::note_tree(const std::string& test, const std::vector<SiteIdentity>& points) {
  if (options_.shards == 1) return;
  trees_ += test;
  for (const SiteIdentity point : points) trees_ += hex(point, 16);
  report_.scope.details["tree"] = hex(stable_hash(trees_), 16);
}

void Reporter::say(const std::string& line) { console_->print({printable(line)}); }

void Reporter::warn(const std::string& line) {
  if (warnings_.insert(line).second) console_->print_warning(line);
}

void Reporter::set_activity(const std::string& text) { console_->set_activity(text); }

Finding* Reporter::cluster(const std::string& id) {
  for (std::vector<Finding>* list : {&report_.findings, &report_.other_findings}) {
    const auto found = std::ranges::find(*list, id, &Finding::id);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

bool Reporter::hide(const Finding& finding, const std::string& sketch_id) {
  if (!is_suppressed(finding, options_)) return false;
  hidden_sketches_.insert(sketch_id);
  hidden_ids_.insert(finding.id);
  return true;
}

// False if it is hidden, or only adds to a cluster.
bool Reporter::admit(const Finding& finding, const std::string& sketch_id) {
  const std::string& sketch = sketch_id.empty() ? finding.id : sketch_id;
  if (ignores(finding.kind)) hidden_sketches_.insert(sketch);
  if (ignores(finding.kind) || hide(finding, sketch)) return false;
  id_of_sketch_[sketch] = finding.id;
  id_of_sketch_[finding.id] = finding.id;
  remember_race(finding);
  Finding* known = cluster(finding.id);
  if (known != nullptr) known->count += finding.count;
  return known == nullptr;
}

void Reporter::remember_race(const Finding& finding) {
  if (finding.kind != FindingKind::DataRace || !finding.execution || finding.key_events.empty()) return;
  for (const Race& race : finding.execution->races) {
    if (race.later.event == finding.key_events.back())
      id_of_race_.emplace(race_sites(race, *finding.execution->sites), finding.id);
  }
}

std::string Reporter::related_race(const Finding& finding) const {
  std::set<std::string> in_execution;
  for (const Race& race : finding.execution ? finding.execution->races : std::vector<Race>()) {
    const auto known = id_of_race_.find(race_sites(race, *finding.execution->sites));
    if (known != id_of_race_.end()) in_execution.insert(known->second);
  }
  for (const Finding& race : report_.findings) {
    if (race.kind != FindingKind::DataRace) continue;
    const bool is_related = finding.kind == FindingKind::DataRace
                                ? racing_functions(race) == racing_functions(finding)
                                : in_execution.contains(race.id);
    if (is_related) return race.related_race.empty() ? race.id : race.related_race;
  }
  return "";
}

void Reporter::prepare(Finding& finding) {
  if (finding.execution) present_execution(finding, every_event_ ? Verbosity::EveryEvent : Verbosity::Short);
  try {
    save_finding(finding, options_.out);
  } catch (const Error& error) {
    // The finding is still worth showing. The job ends, since the next one could not be saved either.
    report_.error = error.what();
  }
}

// Traces are large, and only the HTML page needs them again.
void Reporter::keep(Finding finding, std::vector<Finding>& list) const {
  if (options_.html.empty()) finding.execution = finding.passing = nullptr;
  list.push_back(std::move(finding));
}

void Reporter::report_doubts() {
  constexpr size_t kMostDoubtsNamed = 5;
  std::vector<std::string> named;
  Doubts total;
  for (const auto& [what, doubts] : doubts_) {
    total.rejected += doubts.rejected;
    total.unexamined += doubts.unexamined;
    if (named.size() < kMostDoubtsNamed) named.push_back(what);
  }
  if (doubts_.size() > named.size()) named.push_back(concat(doubts_.size() - named.size(), " more"));
  if (!doubts_.empty()) {
    report_.counters["rejected"] = static_cast<int64_t>(total.rejected);
    report_.counters["unexamined"] = static_cast<int64_t>(total.unexamined);
    report_.scope.notes.push_back(
        concat("Not confirmed, and so not shown: ", join(named, "; "),
               ". Did not fail again with higher limits: ", counted(total.rejected, "execution"),
               total.unexamined == 0 ? "" : concat("; not run again: ", with_commas(total.unexamined)), '.'));
  }
  if (total.unexamined > 0) report_.exhaustive = false;

  const auto doubtful = std::ranges::find(report_.other_findings, kNotConfirmed, &Finding::excuse);
  if (doubtful == report_.other_findings.end()) return;
  report_.exhaustive = false;
  if (!report_.findings.empty() || !report_.error.empty()) return;
  report_.error = concat("the job ended before this could be confirmed: ", title_of(*doubtful),
                         "\nGive it a longer --time, or decide with: ", replay_line(*doubtful));
}

// Unless every schedule was covered, a job that ran too little has shown too little.
void Reporter::require_enough_executions() {
  const uint64_t executions = report_.stats.executions;
  if (executions >= options_.min_executions || report_.exhaustive || report_.interrupted ||
      !report_.findings.empty() || !report_.error.empty() || report_.command == "merge" ||
      report_.command == "replay")
    return;
  report_.error = concat("only ", counted(executions, "execution"), " ran, and --min-executions asks for ",
                         with_commas(options_.min_executions), "; raise --time");
}

void Reporter::warn_of_unused_ids() {
  if (report_.command == "replay" || report_.command == "minimize" || !report_.error.empty()) return;
  for (const std::string& name : options_.suppress) {
    const std::optional<FindingKind> kind = kind_in_id(name);
    if (!kind || ignores(*kind) || hidden_ids_.contains(name)) continue;
    std::vector<std::string> ids;
    for (const Finding& finding : report_.findings) {
      if (finding.kind == *kind) ids.push_back(finding.id);
    }
    warn(concat(name, " under `suppress` matched no finding. ",
                ids.empty()
                    ? "If its fault is fixed, remove it."
                    : concat("An id can change with the code or with Heddle's version. If it stood for ",
                             join(ids, " or "), ", put that in its place; otherwise remove it.")));
  }
}

void Reporter::warn_of_unrepeated() {
  for (const auto& [id, sketch] : unrepeated_) {
    // Another sketch may have led to its fault.
    if (id_of_sketch_.contains(id) || hidden_sketches_.contains(id) ||
        cluster(id_of(sketch.fault)) != nullptr)
      continue;
    warn(
        "this did not happen again in a fresh process, so the program depends on something that Heddle does "
        "not control: " +
        title_of(sketch));
  }
}

void Reporter::finish() {
  console_->stop_progress();
  report_.interrupted = report_.interrupted || interrupted();
  if (report_.interrupted || !report_.error.empty()) report_.exhaustive = false;
  if (report_.command != "merge") report_.stats = budget_.stats();
  // One execution may show a race at several pairs of sites.
  for (std::vector<Finding>* list : {&report_.findings, &report_.other_findings}) {
    for (Finding& finding : *list)
      finding.count = std::min(finding.count, std::max<uint64_t>(report_.stats.executions, 1));
  }
  relate_by_culprit(report_.findings);
  report_doubts();
  require_enough_executions();
  warn_of_unrepeated();
  warn_of_unused_ids();
  report_.suppressed += hidden_ids_.size();
  // A job that ends in an error still says what it did and did not test.
  const Scope& scope = report_.scope;
  const bool has_scope = report_.stats.executions > 0 &&
                         !(scope.methods.empty() && scope.skipped.empty() && scope.notes.empty());
  if (report_.error.empty() || !report_.findings.empty() || has_scope || scope.classes)
    console_->print(summary_text(report_), Console::Style::Summary);
  write_reports(report_, options_);
}

}  // namespace heddle
