#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

#include <set>

#include "report/formats.h"
#include "report/timeline.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace json = llvm::json;

// LLVM's parser recurses. A report nests seven deep.
constexpr size_t kDeepestJson = 64;

bool nests_too_deep(std::string_view text) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size() && depth <= kDeepestJson; ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && (text[at] == '[' || text[at] == '{')) {
      ++depth;
    } else if (!in_string && depth > 0 && (text[at] == ']' || text[at] == '}')) {
      --depth;
    }
  }
  return depth > kDeepestJson;
}

// Takes the members of one object. A missing one leaves its target as it is; those never asked for are
// details.
class Members {
 public:
  explicit Members(const json::Value& value) : object_(value.getAsObject()) {
    if (object_ == nullptr) throw Error("an object was expected");
  }

  const json::Value* find(const std::string& name) {
    asked_.insert(name);
    return object_->get(name);
  }

  const json::Value& require(const std::string& name) {
    const json::Value* value = find(name);
    if (value == nullptr) throw Error("'" + name + "' is missing");
    return *value;
  }

  template <class Target>
  void read(const std::string& name, Target& target) {
    const json::Value* value = find(name);
    json::Path::Root root;
    std::conditional_t<std::is_same_v<Target, uint32_t>, uint64_t, Target> given = target;
    if (value != nullptr && !json::fromJSON(*value, given, root))
      throw Error("'" + name + "' has the wrong type");
    target = static_cast<Target>(std::move(given));
  }

  void each(const std::string& name, llvm::function_ref<void(const json::Value&)> read_element) {
    const json::Value* value = find(name);
    if (value == nullptr) return;
    if (value->getAsArray() == nullptr) throw Error("'" + name + "' must be an array");
    for (const json::Value& element : *value->getAsArray()) read_element(element);
  }

  Details rest() const {
    Details details;
    for (const auto& [key, value] : *object_) {
      if (asked_.contains(key.str())) continue;
      const auto try_as = [&](auto target) {
        json::Path::Root root;
        if (json::fromJSON(value, target, root)) details.try_emplace(key.str(), std::move(target));
      };
      std::apply([&](auto... targets) { (try_as(targets), ...); },
                 std::tuple<bool, int64_t, double, std::string, std::vector<std::string>>());
    }
    return details;
  }

 private:
  const json::Object* object_;
  std::set<std::string> asked_;
};

Frame read_frame(const json::Value& value) {
  Members members(value);
  Frame frame;
  std::string origin = "user";
  members.read("function", frame.function);
  members.read("file", frame.file);
  members.read("line", frame.line);
  members.read("origin", origin);
  frame.origin = static_cast<Origin>(parse_word(origin, {"user", "system", "harness"}));
  return frame;
}

void read_stacks(Members& members, Finding& finding) {
  members.each("stack", [&](const json::Value& frame) { finding.stack.push_back(read_frame(frame)); });
  members.read("stack_label", finding.stack_label);
  std::vector<std::string> labels;
  members.read("other_stack_labels", labels);
  members.each("other_stacks", [&](const json::Value& frames) {
    if (frames.getAsArray() == nullptr) throw Error("'other_stacks' must hold arrays");
    const size_t index = finding.other_stacks.size();
    Stack& stack =
        finding.other_stacks.emplace_back(LabelledStack{index < labels.size() ? labels[index] : "", {}})
            .stack;
    for (const json::Value& frame : *frames.getAsArray()) stack.push_back(read_frame(frame));
  });
}

TimelineRow read_row(const json::Value& value) {
  TimelineRow row;
  const auto fields = TimelineRow::fields(row);
  std::vector<int64_t> numbers;
  json::Path::Root root;
  // A later version may add fields.
  if (!json::fromJSON(value, numbers, root) || numbers.size() < fields.size())
    throw Error(concat("a row of a timeline must have ", fields.size(), " numbers"));
  for (const auto& [field, number] : llvm::zip(fields, numbers)) *field = number;
  return row;
}

Timeline read_timeline(const json::Value& value, const std::vector<std::string>& strings) {
  Members members(value);
  Timeline timeline;
  members.read("threads", timeline.threads);
  members.read("events", timeline.events);
  members.read("fault", timeline.fault);
  members.read("first_difference", timeline.first_difference);
  members.each("rows", [&](const json::Value& element) {
    const TimelineRow row = read_row(element);
    const auto [least, most] = std::minmax({row.text, row.file, row.function, row.locks});
    if (least < 0 || most >= std::ssize(strings) || row.thread < 0 ||
        row.thread >= std::ssize(timeline.threads))
      throw Error("a row of a timeline names a string or a thread that is not there");
    timeline.rows.push_back(row);
  });
  return timeline;
}

Timelines read_timelines(const json::Value& value) {
  Members members(value);
  Timelines timelines;
  members.read("strings", timelines.strings);
  timelines.failing = read_timeline(members.require("failing"), timelines.strings);
  if (const json::Value* passing = members.find("passing"))
    timelines.passing = read_timeline(*passing, timelines.strings);
  return timelines;
}

void read_file_coverage(const json::Value& value, LineCoverage& coverage) {
  Members members(value);
  std::string file;
  members.read("file", file);
  for (const auto& [state, name] : llvm::enumerate(kLineStateNames)) {
    std::vector<uint64_t> lines;
    members.read(name, lines);
    for (const uint64_t line : lines)
      coverage[file][static_cast<uint32_t>(line)] = static_cast<LineState>(state);
  }
}

Finding read_finding(const json::Value& value) {
  Members members(value);
  Finding finding;
  finding.kind = parse_finding_kind(members.require("kind").getAsString().value_or("").str());
  members.require("id");
  members.read("id", finding.id);
  members.read("message", finding.message);
  members.read("methods", finding.methods);
  members.read("variable", finding.variable);
  read_stacks(members, finding);
  members.read("threads", finding.threads);
  members.read("calls", finding.calls);
  members.read("preemptions", finding.preemptions);
  members.read("count", finding.count);
  members.read("schedule", finding.schedule_path);
  members.read("test", finding.test_path);
  members.read("patch", finding.patch_path);
  members.read("patch_folder", finding.patch_folder);
  members.read("related_race", finding.related_race);
  std::string head;  // It follows from the findings, and may change when reports are merged.
  members.read("listed_under", head);
  members.read("excuse", finding.excuse);
  members.read("setup", finding.setup);
  members.read("interleaving", finding.interleaving);
  for (std::string& line : finding.interleaving) line = printable(line);
  members.read("explanation", finding.explanation);
  members.read("hints", finding.hints);
  members.read("output", finding.output);
  if (const json::Value* timelines = members.find("timelines"))
    finding.timelines = std::make_shared<Timelines>(read_timelines(*timelines));
  finding.details = members.rest();
  return finding;
}

ClassNote read_class_note(const json::Value& value) {
  Members members(value);
  ClassNote note;
  std::string state;
  members.read("name", note.name);
  members.read("header", note.header);
  members.read("evidence", note.evidence);
  members.read("state", state);
  note.state = static_cast<ClassState>(parse_word(state, kClassStateNames));
  members.read("reason", note.reason);
  members.read("remedy", note.remedy);
  members.read("through", note.through);
  members.read("methods", note.methods);
  members.read("tested_methods", note.tested_methods);
  members.read("executions", note.executions);
  members.read("findings", note.findings);
  members.read("notes", note.notes);
  return note;
}

Scope read_scope(const json::Value& value) {
  Members members(value);
  Scope scope;
  std::string model = kMemoryModelNames.front();
  members.read("memory_model", model);
  scope.memory_model = static_cast<MemoryModel>(parse_word(model, kMemoryModelNames));
  members.read("subject", scope.subject);
  members.read("threads", scope.threads);
  members.read("calls", scope.calls);
  members.read("methods", scope.methods);
  members.read("notes", scope.notes);
  members.each("skipped", [&](const json::Value& element) {
    Members skipped(element);
    skipped.read("method", scope.skipped.emplace_back().method);
    skipped.read("reason", scope.skipped.back().reason);
  });
  members.each("rules", [&](const json::Value& element) {
    Members given(element);
    RuleNote& rule = scope.rules.emplace_back();
    given.read("name", rule.name);
    given.read("effect", rule.effect);
    given.read("weakens", rule.weakens);
    given.read("methods", rule.methods);
  });
  members.each("tests", [&](const json::Value& element) {
    Members given(element);
    TestNote& test = scope.tests.emplace_back();
    std::string state;
    given.read("name", test.name);
    given.read("state", state);
    test.state = static_cast<TestState>(parse_word(state, kTestStateNames));
    given.read("reason", test.reason);
    given.read("executions", test.executions);
    given.read("findings", test.findings);
    given.read("concurrent_lines", test.concurrent_lines);
    given.read("shared_lines", test.shared_lines);
  });
  if (members.find("classes") != nullptr) {
    std::vector<ClassNote>& classes = scope.classes.emplace();
    members.each("classes", [&](const json::Value& element) { classes.push_back(read_class_note(element)); });
  }
  members.each("coverage", [&](const json::Value& element) { read_file_coverage(element, scope.coverage); });
  scope.details = members.rest();
  return scope;
}

void read_stats(const json::Value& value, Report& report) {
  Members members(value);
  members.read("tests", report.stats.tests);
  members.read("executions", report.stats.executions);
  members.read("steps", report.stats.steps);
  members.read("forgot_stores", report.stats.forgot_stores);
  members.read("build_seconds", report.stats.build_seconds);
  members.read("search_seconds", report.stats.search_seconds);
  report.counters = members.rest();
}

Report read_report(const json::Value& value) {
  Members members(value);
  if (members.require("format").getAsInteger() != kReportFormat)
    throw Error(concat("this Heddle reads reports of format ", kReportFormat, " only"));
  Report report;
  members.require("findings");
  members.read("command", report.command);
  members.read("exhaustive", report.exhaustive);
  members.find("exhaustive_under");
  members.read("interrupted", report.interrupted);
  members.read("diverged", report.diverged);
  members.read("error", report.error);
  members.read("seed", report.seed);
  uint32_t shard = 1;
  members.read("shard", shard);
  members.read("shards", report.shards);
  if (shard < 1 || shard > report.shards || report.shards > kMaxShards)
    throw Error(concat("there is no shard ", shard, '/', report.shards));
  report.shard = shard - 1;
  members.read("suppressed", report.suppressed);
  if (const json::Value* scope = members.find("scope")) report.scope = read_scope(*scope);
  if (const json::Value* stats = members.find("stats")) read_stats(*stats, report);
  members.each("findings",
               [&](const json::Value& finding) { report.findings.push_back(read_finding(finding)); });
  members.each("other_findings",
               [&](const json::Value& finding) { report.other_findings.push_back(read_finding(finding)); });
  for (std::vector<Finding>* list : {&report.findings, &report.other_findings}) {
    for (Finding& finding : *list) finding.is_from_scan = report.scope.classes.has_value();
  }
  report.details = members.rest();
  return report;
}

}  // namespace

Report parse_report(std::string_view text, const std::string& path) {
  try {
    llvm::StringRef content = text;
    content.consume_front("\xEF\xBB\xBF");
    if (nests_too_deep(content)) throw Error(concat("it nests more than ", kDeepestJson, " deep"));
    llvm::Expected<json::Value> value = json::parse(content);
    if (!value) throw Error("not valid JSON: " + llvm::toString(value.takeError()));
    return read_report(*value);
  } catch (const Error& error) {
    throw Error(concat(path, " is not a Heddle report: ", error.what()));
  }
}

}  // namespace heddle
