#include "scenario/test_source.h"

#include <algorithm>
#include <map>
#include <set>

#include "scenario/loops.h"
#include "scenario/order.h"
#include "scenario/teardown.h"
#include "scenario/test_steps.h"
#include "scenario/test_support.h"
#include "scenario/text.h"
#include "support/text.h"

namespace heddle {
namespace {

using Lines = std::vector<std::string>;

void append_lines(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

std::string comment_lines(std::string_view comment) {
  std::string text;
  const std::string plain = printable(comment);
  for (std::string_view line : lines_of(plain)) {
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    // These would pull the next line into the comment.
    const bool continues = line.ends_with('\\') || line.ends_with("?\?/");
    text += concat(line.empty() ? "//" : "// ", line, continues ? " ." : "", "\n");
  }
  return text;
}

class TestWriter {
 public:
  TestWriter(const ClassModel& model, const Scenario& scenario, const TestDescription& test)
      : model_(model),
        scenario_(scenario),
        test_(test),
        calls_(all_calls(model, scenario)),
        order_(model, scenario),
        first_(std::ranges::find_if(scenario.prefix,
                                    [&](const Step& step) {
                                      return model.operations[step.operation].kind !=
                                             OperationKind::Constructor;
                                    }) -
               scenario.prefix.begin()),
        suffix_(scenario.first_call_of(scenario.threads.size())),
        compares_(test.compare_results && !test.serial.empty()),
        steps_(model, calls_, failing_steps()) {
    for (size_t i = 0; i < suffix_; ++i) {
      may_block_ = may_block_ || happens(i, CallStatus::Unfinished);
      for (const StepId id : order_.waits_of(calls_[i]))
        awaited_.try_emplace(id, concat("ended", awaited_.size() + 1));
    }
  }

  std::string write() {
    std::string code = judges() ? serial_table() : "";
    code += "int main() {\n";
    if (test_.ignores_races) code += "  heddle_test_ignore_races();\n";
    for (const std::string& line : main_body()) code += line.empty() ? "\n" : concat("  ", line, "\n");
    code += "}\n";

    std::string helpers;
    for (const size_t helper : helpers_needed(model_, code)) helpers += model_.helpers[helper].code + "\n\n";
    const bool needs_text = judges() || mentions(helpers + code, "heddle_harness");
    std::set<std::string> headers = {"memory", "thread", "utility"};
    if (needs_text) headers.insert({"cstdio", "mutex", "set", "string"});
    if (judges()) headers.insert({"cstdlib", "cxxabi.h", "vector"});
    if (may_block_) headers.insert({"chrono", "condition_variable"});
    if (!awaited_.empty()) headers.insert("future");

    std::string text = concat(comment_lines(test_.comment), "\n", include_lines(model_), "\n");
    for (const std::string& header : headers) text += concat("#include <", header, ">\n");
    if (test_.uses_files) text += concat("\n", kTestFolder);
    if (test_.ignores_races) text += concat("\n", kTestIgnoresRaces);
    if (needs_text) text += concat("\n", kTestText);
    if (judges()) {
      text += concat("\nconstexpr int heddle_test_calls = ", calls_.size() - first_, ";\n",
                     "constexpr bool heddle_test_orders_calls = ", test_.orders_calls ? "true" : "false",
                     ";\n\n", kTestJudge);
    }
    return concat(text, "\n", helpers, code);
  }

 private:
  bool judges() const { return compares_ || may_block_; }

  std::set<StepId> failing_steps() const {
    std::set<StepId> ids;
    for (size_t i = 0; i < calls_.size(); ++i) {
      if (happens(i, CallStatus::Threw) || happens(i, CallStatus::Skipped)) ids.insert(calls_[i].id);
    }
    return ids;
  }

  bool happens(size_t call, CallStatus status) const {
    return std::ranges::any_of(test_.serial, [&](const SerialOutcome& serial) {
      return call < serial.calls.size() && serial.calls[call].status == status;
    });
  }

  std::string expected(const SerialOutcome& serial, size_t call) const {
    const CallResult result = call < serial.calls.size() ? serial.calls[call] : CallResult();
    if (result.status == CallStatus::NotMade) return "not made";
    if (result.status == CallStatus::Unfinished) return "blocked";
    const bool counts = compares_ && std::ranges::find(test_.uncompared, call) == test_.uncompared.end();
    if (!counts || result.status == CallStatus::Skipped) return "*";
    return result.status == CallStatus::Threw ? "threw " + result.text : result.text;
  }

  // A call that was stuck took effect at some later point, so it has no place in the order.
  Lines order_of(const SerialOutcome& serial) const {
    Lines order;
    std::vector<size_t> made(scenario_.threads.size());
    for (const uint16_t thread : serial.order) {
      const size_t call = scenario_.first_call_of(thread) + made[thread]++;
      if (!compares_ || !test_.real_time || call >= serial.calls.size()) continue;
      const CallResult& result = serial.calls[call];
      if (!result.was_stuck && result.status != CallStatus::NotMade &&
          result.status != CallStatus::Unfinished) {
        order.push_back(std::to_string(call - first_));
      }
    }
    return order;
  }

  std::string serial_table() const {
    const Lines described = describe_calls(model_, scenario_);
    std::string text = "const std::vector<const char*> call_names = {\n";
    for (size_t i = first_; i < calls_.size(); ++i)
      text += concat("    ", string_literal(described[i]), ",\n");
    std::set<std::string> rows;
    for (const SerialOutcome& serial : test_.serial) {
      Lines results;
      for (size_t i = first_; i < calls_.size(); ++i) results.push_back(string_literal(expected(serial, i)));
      // Two strings in braces could be taken for a pair of iterators.
      if (results.size() == 2) results[0] = concat("std::string(", results[0], ")");
      rows.insert(concat("    {{", join(order_of(serial), ", "), "}, {", join(results, ", "), "}},\n"));
    }
    text += "};\n\nconst std::vector<heddle_test::Serial> serial_orders = {\n";
    for (const std::string& row : rows) text += row;
    return text + "};\n\n";
  }

  bool is_recorded(size_t index) const { return judges() && index >= first_; }
  bool declares_in_place(size_t index) const {
    const bool constructs = model_.operations[calls_[index].operation].kind == OperationKind::Constructor;
    return constructs && index < scenario_.prefix.size() && !is_recorded(index) &&
           !happens(index, CallStatus::Threw);
  }

  // The call at `place` in the body of the loop.
  Lines statement(const Loop& loop, size_t place) {
    const Step& step = loop.body[place];
    const size_t index = loop.first + place;
    Lines lines = steps_.statements(step, {.declares = declares_in_place(index),
                                           .shows = compares_ && is_recorded(index),
                                           .is_alone = index < scenario_.prefix.size() || index >= suffix_});
    bool throws = false;
    for (size_t round = 0; round < loop.rounds; ++round)
      throws |= happens(index + (round * loop.body.size()), CallStatus::Threw);
    if (is_recorded(index)) {
      const std::string round = loop.body.size() == 1 ? " + i" : concat(" + ", loop.body.size(), " * i");
      lines =
          block(concat("heddle_test::call(", index - first_, loop.rounds > 1 ? round : "",
                       ", [&](heddle_test::Text", mentions(join(lines, " "), "out") ? "& out" : "&", ") {"),
                lines, "});");
    } else if (throws) {
      lines = block("try {", lines, "} catch (...) {}");
    }
    for (const StepId id : order_.waits_of(step))
      lines.insert(lines.begin(), awaited_.at(id) + "_future.wait();");
    if (awaited_.contains(step.id)) lines.push_back(awaited_.at(step.id) + ".set_value();");
    return lines;
  }

  Lines statements(size_t begin, size_t end) {
    Lines lines;
    for (const Loop& loop : loops_in(model_, calls_, begin, end)) {
      Lines body;
      for (size_t place = 0; place < loop.body.size(); ++place) append_lines(body, statement(loop, place));
      append_lines(lines, loop.rounds == 1 ? body : block(loop.header() + " {", body, "}"));
    }
    return lines;
  }

  // Nothing can tell a blocked call from a slow one, but time.
  Lines wait_for_threads() const {
    const std::string running = concat("finished < ", scenario_.threads.size());
    const Lines round = {
        concat("if (changed.wait_for(lock, std::chrono::seconds(2), [&] { return !(", running,
               "); })) break;"),
        concat("if (heddle_test::explained(serial_orders, ", suffix_ - first_, ")) std::quick_exit(0);"),
        "if (round == 5) heddle_test::fail(call_names);"};
    Lines lines = {"// Some calls may block for ever, if they also do in a serial order.",
                   "std::unique_lock<std::mutex> lock(heddle_test::mutex);"};
    append_lines(lines, block("for (int round = 1;; ++round) {", round, "}"));
    lines.emplace_back("lock.unlock();");
    return lines;
  }

  Lines main_body() {
    Lines lines;
    for (size_t i = 0; i < calls_.size(); ++i) {
      if (steps_.keeps(calls_[i]) && !declares_in_place(i)) lines.push_back(steps_.declaration(calls_[i]));
    }
    for (const auto& [id, name] : awaited_) {
      lines.push_back(concat("std::promise<void> ", name, ";"));
      lines.push_back(concat("const std::shared_future<void> ", name, "_future = ", name, ".get_future();"));
    }
    append_lines(lines, statements(0, scenario_.first_call_of(0)));
    lines.emplace_back();
    if (may_block_) append_lines(lines, {"std::condition_variable changed;", "int finished = 0;"});
    for (size_t thread = 0; thread < scenario_.threads.size(); ++thread) {
      Lines body = statements(scenario_.first_call_of(thread), scenario_.first_call_of(thread + 1));
      if (may_block_)
        append_lines(body, {"std::lock_guard<std::mutex> lock(heddle_test::mutex);", "++finished;",
                            "changed.notify_one();"});
      append_lines(lines, block(concat("std::thread thread", thread + 1, "([&] {"), body, "});"));
    }
    if (may_block_) append_lines(lines, wait_for_threads());
    for (size_t thread = 0; thread < scenario_.threads.size(); ++thread)
      lines.push_back(concat("thread", thread + 1, ".join();"));
    if (suffix_ < calls_.size()) lines.emplace_back();
    append_lines(lines, statements(suffix_, calls_.size()));
    if (judges()) {
      lines.push_back(concat("if (!heddle_test::explained(serial_orders, ", calls_.size() - first_,
                             ")) heddle_test::fail(call_names);"));
    }
    return lines;
  }

  const ClassModel& model_;
  const Scenario& scenario_;
  const TestDescription& test_;
  const std::vector<Step> calls_;
  const StepOrder order_;
  const size_t first_;   // The constructors before this call are not judged.
  const size_t suffix_;  // The index of its first call.
  const bool compares_;
  TestSteps steps_;
  std::map<StepId, std::string> awaited_;  // The names of their promises.
  bool may_block_ = false;
};

}  // namespace

std::string test_source(const ClassModel& model, const Scenario& scenario, const TestDescription& test) {
  return TestWriter(model, scenario, test).write();
}

}  // namespace heddle
