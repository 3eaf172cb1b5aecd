#include "scenario/test_source.h"

#include <algorithm>
#include <set>

#include "scenario/spelling.h"
#include "scenario/test_support.h"
#include "scenario/text.h"
#include "support/text.h"

namespace heddle {
namespace {

using Lines = std::vector<std::string>;

void append_lines(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

// On one line if that is short.
Lines block(const std::string& opening, const Lines& body, const std::string& closing) {
  constexpr size_t kWidth = 100;
  if (body.size() == 1 && opening.size() + body[0].size() + closing.size() < kWidth) {
    return {concat(opening, " ", body[0], " ", closing)};
  }
  Lines lines = {opening};
  for (const std::string& line : body) lines.push_back("  " + line);
  lines.push_back(closing);
  return lines;
}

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
        sources_(bind_handles(model, scenario)),
        suffix_(scenario.first_call_of(scenario.threads.size())),
        compares_(test.compare_results && !test.serial.empty()) {
    for (size_t i = 0; i < suffix_; ++i) may_block_ = may_block_ || happens(i, CallStatus::Unfinished);
  }

  std::string write() {
    std::string code = judges() ? serial_table() : "";
    code += "int main() {\n";
    for (const std::string& line : main_body()) code += line.empty() ? "\n" : concat("  ", line, "\n");
    code += "}\n";

    std::string helpers;
    for (const size_t helper : helpers_needed(model_, code)) helpers += model_.helpers[helper].code + "\n\n";
    const bool needs_text = judges() || mentions(helpers + code, "heddle_harness");
    std::set<std::string> headers = {"memory", "thread", "utility"};
    if (needs_text) headers.insert({"cstdio", "mutex", "set", "string"});
    if (judges()) headers.insert({"cstdlib", "cxxabi.h", "map", "vector"});
    if (may_block_) headers.insert({"chrono", "condition_variable"});

    std::string text = concat(comment_lines(test_.comment), "\n", include_lines(model_), "\n");
    for (const std::string& header : headers) text += concat("#include <", header, ">\n");
    if (test_.uses_files) text += concat("\n", kTestFolder);
    if (needs_text) text += concat("\n", kTestText);
    if (judges()) text += concat("\n", kTestJudge);
    return concat(text, "\n", helpers, code);
  }

 private:
  bool judges() const { return compares_ || may_block_; }
  const Operation& operation_of(size_t call) const { return model_.operations[calls_[call].operation]; }
  static std::string handle_name(size_t call) { return concat("handle", call); }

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
        order.push_back(std::to_string(call - scenario_.objects.size()));
      }
    }
    return order;
  }

  std::string serial_table() const {
    const Lines described = describe_calls(model_, scenario_);
    std::string text = "const std::vector<const char*> call_names = {\n";
    for (size_t i = scenario_.objects.size(); i < calls_.size(); ++i)
      text += concat("    ", string_literal(described[i]), ",\n");
    std::set<std::string> rows;
    for (const SerialOutcome& serial : test_.serial) {
      Lines results;
      for (size_t i = scenario_.objects.size(); i < calls_.size(); ++i)
        results.push_back(string_literal(expected(serial, i)));
      // Two strings in braces could be taken for a pair of iterators.
      if (results.size() == 2) results[0] = concat("std::string(", results[0], ")");
      rows.insert(concat("    {{", join(order_of(serial), ", "), "}, {", join(results, ", "), "}},\n"));
    }
    text += "};\n\nconst std::vector<heddle_test::Serial> serial_orders = {\n";
    for (const std::string& row : rows) text += row;
    return text + "};\n\n";
  }

  // Declares what needs a variable. Returns the call itself, and the statements that show its outputs.
  std::pair<std::string, Lines> expression(size_t index, Lines& lines) {
    const Call& call = calls_[index];
    const Operation& operation = operation_of(index);
    Lines arguments;
    Lines shows;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Parameter& parameter = operation.parameters[i];
      std::string value;
      if (parameter.type.kind == TypeKind::Handle) {
        value = concat("(*", handle_name(sources_[index][i]), ")");
      } else {
        value = value_initializer(parameter.type, call.arguments[i], call.object);
      }
      const bool is_named =
          parameter.type.kind == TypeKind::Handle || parameter.type.kind == TypeKind::Object;
      if (!is_named && parameter.is_plain) {
        arguments.push_back(value);
        continue;
      }
      if (!is_named) {
        lines.push_back(concat(parameter.type.spelling, " value", ++variables_, " = ", value, ";"));
        value = concat("value", variables_);
      }
      arguments.push_back(fill_holes(parameter.pass, {value}));
      if (!parameter.show.empty()) shows.push_back(fill_holes(parameter.show, {value}));
    }
    const uint32_t object = operation.kind == OperationKind::Static ? 0 : call.object;
    return {fill_holes(operation.code, arguments, object_name(object), std::to_string(object)), shows};
  }

  Lines construction(size_t index) {
    Lines lines;
    const std::string code = expression(index, lines).first;
    const std::string name = object_name(static_cast<uint32_t>(index));
    const Ownership ownership = operation_of(index).ownership;
    if (ownership == Ownership::Smart) lines.push_back(concat("auto ", name, "_owner = ", code, ";"));
    if (ownership != Ownership::None) {
      lines.push_back(
          concat("auto& ", name, " = *", ownership == Ownership::Smart ? name + "_owner" : code, ";"));
    }
    return lines;
  }

  Lines destruction(size_t index) {
    const uint32_t object = calls_[index].object;
    Lines lines;
    for (size_t call = index; call-- > 0;) {
      const bool owned =
          (operation_of(call).kind == OperationKind::Static ? 0 : calls_[call].object) == object;
      if (owned && operation_of(call).produces != kNoHandle) lines.push_back(handle_name(call) + ".reset();");
    }
    if (!operation_of(index).code.empty()) lines.push_back(expression(index, lines).first + ";");
    const Ownership ownership = operation_of(object).ownership;
    if (ownership == Ownership::Deleted)
      lines.push_back(concat("delete std::addressof(", object_name(object), ");"));
    if (ownership == Ownership::Smart) lines.push_back(object_name(object) + "_owner = nullptr;");
    if (compares_ && object == 0)
      lines.emplace_back("heddle_harness::add_notes(out, heddle_harness::other_notes);");
    return lines;
  }

  Lines invocation(size_t index) {
    const Operation& operation = operation_of(index);
    if (operation.drops_handle) return {handle_name(sources_[index][0]) + ".reset();"};
    Lines lines;
    auto [code, after] = expression(index, lines);
    if (!compares_) after.clear();
    if (operation.produces != kNoHandle) {
      const std::string& type = model_.handles[operation.produces].spelling;
      after.push_back(concat(handle_name(index), ".reset(new ", type, "(std::move(", operation.keep, ")));"));
    }
    if (!after.empty() && !operation.success.empty())
      after = block(concat("if (", operation.success, ") {"), after, "}");
    const bool alone = index < scenario_.first_call_of(0) || index >= suffix_;
    if (compares_ && !operation.show.empty() && (alone || operation.result != ResultKind::View)) {
      after.insert(after.begin(), operation.show);
    }
    const char* binding = mentions(join(after, " "), "result")   ? "auto&& result = "
                          : operation.result == ResultKind::Void ? ""
                                                                 : "(void)";
    lines.push_back(concat(binding, code, ";"));
    append_lines(lines, after);
    return lines;
  }

  Lines statement(size_t index) {
    const Operation& operation = operation_of(index);
    if (operation.kind == OperationKind::Constructor) return construction(index);
    Lines handles;
    for (size_t i = 0; i < sources_[index].size(); ++i) {
      if (operation.parameters[i].type.kind != TypeKind::Handle) continue;
      if (sources_[index][i] == kUnbound) return {};
      handles.push_back(handle_name(sources_[index][i]));
    }
    Lines lines = operation.kind == OperationKind::Destructor ? destruction(index) : invocation(index);
    if (!handles.empty()) lines = block(concat("if (", join(handles, " && "), ") {"), lines, "}");
    if (judges()) {
      const char* parameter = mentions(join(lines, " "), "out") ? "& out" : "&";
      return block(concat("heddle_test::call(", index - scenario_.objects.size(), ", [&](heddle_test::Text",
                          parameter, ") {"),
                   lines, "});");
    }
    if (happens(index, CallStatus::Threw)) return block("try {", lines, "} catch (...) {}");
    return handles.empty() && operation.produces != kNoHandle ? block("{", lines, "}") : lines;
  }

  Lines statements(size_t begin, size_t end) {
    Lines lines;
    for (size_t index = begin; index < end; ++index) append_lines(lines, statement(index));
    return lines;
  }

  // Nothing can tell a blocked call from a slow one, but time.
  Lines wait_for_threads() const {
    const std::string running = concat("finished < ", scenario_.threads.size());
    const Lines round = {concat("if (changed.wait_for(lock, std::chrono::seconds(2), [&] { return !(",
                                running, "); })) break;"),
                         concat("if (heddle_test::explained(serial_orders, ",
                                suffix_ - scenario_.objects.size(), ")) std::quick_exit(0);"),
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
      const uint32_t handle = operation_of(i).produces;
      if (handle != kNoHandle)
        lines.push_back(
            concat("std::unique_ptr<", model_.handles[handle].spelling, "> ", handle_name(i), ";"));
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
    lines.emplace_back();
    append_lines(lines, statements(suffix_, calls_.size()));
    if (judges()) {
      lines.push_back(concat("if (!heddle_test::explained(serial_orders, ",
                             calls_.size() - scenario_.objects.size(), ")) heddle_test::fail(call_names);"));
    }
    return lines;
  }

  const ClassModel& model_;
  const Scenario& scenario_;
  const TestDescription& test_;
  const std::vector<Call> calls_;
  const std::vector<std::vector<uint32_t>> sources_;
  const size_t suffix_;  // The index of its first call.
  const bool compares_;
  bool may_block_ = false;
  size_t variables_ = 0;
};

}  // namespace

std::string test_source(const ClassModel& model, const Scenario& scenario, const TestDescription& test) {
  return TestWriter(model, scenario, test).write();
}

}  // namespace heddle
