// A finding as data. describe.h makes one; the Reporter clusters, prints and saves it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "config/finding_kind.h"
#include "explore/explorer.h"
#include "explore/schedule.h"
#include "explore/site_table.h"
#include "report/fault.h"

namespace heddle {

// Further members of a JSON object, for what only one job reports.
using Detail = std::variant<bool, int64_t, double, std::string, std::vector<std::string>>;
using Details = std::map<std::string, Detail>;

inline constexpr const char* kNotConfirmed = "not confirmed";  // A Finding::excuse.
inline constexpr const char* kIsVolatile = "volatile";         // A detail of a race.
inline constexpr const char* kExpectationLabel = "the expectation";

struct Timelines;

struct LabelledStack {
  std::string label;  // "thread 2 wrote it earlier"
  Stack stack;
};

struct Finding {
  FindingKind kind = FindingKind::Crash;
  Fault fault;     // See set_fault. A report does not store it.
  std::string id;  // Findings with one id are one cluster.
  std::string message;
  std::vector<std::string> methods;
  std::string variable;  // What was raced on or misused.
  Stack stack;
  std::string stack_label;
  std::vector<LabelledStack> other_stacks;
  uint32_t threads = 0;
  uint32_t calls = 0;
  uint32_t preemptions = 0;
  uint64_t count = 1;
  Details details;
  // It may be no fault, and the job ended before that was decided. The Reporter lists it as kNotConfirmed.
  bool in_doubt = false;
  bool is_from_scan = false;  // Then its title names its class.

  // The job fills in the program, or the recipe and the scenario. The Reporter adds the kind, the id, and the
  // plan and serial order of `execution`.
  Schedule schedule;
  std::string test_source;   // Written beside the schedule, unless empty.
  std::string patch;         // Likewise: stronger memory orders that remove it.
  std::string patch_folder;  // Where the patch's paths start. Empty for the working directory.

  // For the text. All are optional.
  ExecutionPtr execution;
  ExecutionPtr passing;                  // A similar execution without the fault, for the HTML page.
  std::vector<uint64_t> key_events;      // Indices of the events that must be shown, such as a race's two.
  std::string found_in;                  // "test 38"
  std::vector<std::string> setup;        // The prefix as statements: "Account a;", "a.deposit(10);"
  std::vector<std::string> call_texts;   // Like Outcome::calls: "a.withdraw(10)". Empty ones are not shown.
  std::vector<std::string> explanation;  // Paragraphs, which are wrapped.
  std::string processors;                // A sentence on which of them can show its weak accesses.
  std::vector<std::string> hints;        // Lines that are printed as they are, such as one for heddle.toml.
  std::string output;                    // What the program printed.

  // Set by the Reporter.
  std::string schedule_path;
  std::string test_path;
  std::string patch_path;
  std::vector<std::string> interleaving;  // The lines that show `execution`.
  // Its main events, which a JSON report keeps for the page of `merge`.
  std::shared_ptr<const Timelines> timelines;
  // The id of a race that this is listed under: one in its execution, one with its culprit, or an earlier one
  // between the same functions.
  std::string related_race;
  std::string excuse;  // Why it is among Report::other_findings.
};

// An empty one if it has none.
Detail detail_of(const Finding& finding, const std::string& name);
// Whether both have it, with one value.
bool share_detail(const Finding& one, const Finding& other, const std::string& name);

// "not linearizable: withdraw ∥ withdraw", "crash: null pointer read in Logger::publish".
std::string title_of(const Finding& finding);

// Sets the kind and the id with it.
void set_fault(Finding& finding, Fault fault);
// False for one from a report whose ids are of version 1.
bool has_current_id(const Finding& finding);

}  // namespace heddle
