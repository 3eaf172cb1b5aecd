// A stored scenario has a line of JSON for each step:
// {"call":"withdraw(int)","id":3,"in":1,"on":1,"with":[10]} is in the second thread, on what step 1 has made.
// A built value is its form's name and then its parts.

#include "scenario/storage.h"

#include <algorithm>

#include "heddle/abi/protocol.h"
#include "llvm/Support/raw_ostream.h"
#include "scenario/first_format.h"
#include "scenario/order.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace json = llvm::json;

constexpr uint32_t kMaxStoredId = 1 << 24;

json::Object store_step(const ClassModel& model, const Step& step);

json::Value store_value(const ClassModel& model, const Type& type, const Value& value) {
  if (type.kind == TypeKind::Floating) return value.real;
  if (type.kind == TypeKind::String) {
    // JSON holds only text.
    if (json::isUTF8(value.text)) return value.text;
    return json::Array(std::vector<unsigned char>(value.text.begin(), value.text.end()));
  }
  if (type.kind != TypeKind::Built && type.kind != TypeKind::Steps) return value.number;
  json::Array stored;
  for (const Step& step : value.steps) stored.push_back(store_step(model, step));
  if (type.kind == TypeKind::Built) stored.push_back(type.form_name(value.number));
  for (size_t i = 0; i < value.parts.size(); ++i)
    stored.push_back(store_value(model, type.forms[value.number].parts[i], value.parts[i]));
  return stored;
}

json::Object store_step(const ClassModel& model, const Step& step) {
  const Operation& operation = model.operations[step.operation];
  json::Array arguments;
  for (size_t i = 0; i < step.arguments.size(); ++i)
    arguments.push_back(store_value(model, operation.parameters[i].type, step.arguments[i]));
  json::Object stored{{"call", operation.signature}, {"with", std::move(arguments)}};
  if (step.id != kNoStep) stored["id"] = step.id;
  if (operation.receiver != kNoResource) stored["on"] = step.receiver;
  if (!step.after.empty()) stored["after"] = json::Array(step.after);
  return stored;
}

[[noreturn]] void damaged() { throw Error("the stored test is damaged"); }

template <class Maybe>
auto present(const Maybe& maybe) {
  if (!maybe) damaged();
  return *maybe;
}

uint32_t load_index(const json::Value& stored, uint32_t limit) {
  const int64_t index = present(stored.getAsInteger());
  if (index < 0 || index >= limit) damaged();
  return static_cast<uint32_t>(index);
}

std::string load_bytes(const json::Value& stored) {
  if (const auto text = stored.getAsString()) return text->str();
  std::string bytes;
  for (const json::Value& byte : present(stored.getAsArray()))
    bytes += static_cast<char>(load_index(byte, 256));
  return bytes;
}

Step load_step(const ClassModel& model, const json::Object& stored);
Value load_value(const ClassModel& model, const Type& type, const json::Value& stored);

Value load_built_value(const ClassModel& model, const Type& type, const json::Array& stored) {
  if (stored.empty()) damaged();
  const std::string name = present(stored.front().getAsString()).str();
  const std::optional<size_t> form = type.find_form(name);
  if (!form || type.forms[*form].parts.size() + 1 != stored.size())
    throw Error(
        concat("the stored test builds a ", type.spelling, " as ", name, ", which is no longer possible"));
  Value value{static_cast<int64_t>(*form)};
  for (const Type& part : type.forms[*form].parts)
    value.parts.push_back(load_value(model, part, stored[value.parts.size() + 1]));
  return value;
}

Value load_value(const ClassModel& model, const Type& type, const json::Value& stored) {
  switch (type.kind) {
    case TypeKind::Floating: return {.real = present(stored.getAsNumber())};
    case TypeKind::String: return {.text = load_bytes(stored)};
    case TypeKind::Built: return load_built_value(model, type, present(stored.getAsArray()));
    case TypeKind::Resource: return {load_index(stored, kMaxStoredId)};
    case TypeKind::Steps: break;
    default: return {present(stored.getAsInteger())};
  }
  Value value;
  for (const json::Value& step : present(stored.getAsArray()))
    value.steps.push_back(load_step(model, present(step.getAsObject())));
  return value;
}

// Without its place among the others.
Step load_step(const ClassModel& model, const json::Object& stored) {
  const std::string signature = present(stored.getString("call")).str();
  const std::optional<uint32_t> index = model.find(signature);
  if (!index)
    throw Error(concat("the stored test calls ", signature, ", which ", model.name, " no longer offers"));
  const Operation& operation = model.operations[*index];
  Step step{*index};
  if (operation.receiver != kNoResource) step.receiver = load_index(present(stored.get("on")), kMaxStoredId);
  const json::Array arguments = present(stored.getArray("with"));
  if (arguments.size() < operation.required || arguments.size() > operation.parameters.size())
    throw Error(
        concat("the stored test gives ", operation.signature, " ", counted(arguments.size(), "argument")));
  for (size_t i = 0; i < arguments.size(); ++i)
    step.arguments.push_back(load_value(model, operation.parameters[i].type, arguments[i]));
  return step;
}

void load_line(const ClassModel& model, const json::Object& line, Scenario& scenario) {
  Step step = load_step(model, line);
  step.id = load_index(present(line.get("id")), kMaxStoredId);
  if (line.get("after") != nullptr) {
    for (const json::Value& id : present(line.getArray("after")))
      step.after.push_back(load_index(id, kMaxStoredId));
  }
  const json::Value part = present(line.get("in"));
  if (part == "prefix" || part == "suffix") {
    (part == "prefix" ? scenario.prefix : scenario.suffix).push_back(std::move(step));
    return;
  }
  const uint32_t thread = load_index(part, kMaxThreads);
  if (thread >= scenario.threads.size()) scenario.threads.resize(thread + 1);
  scenario.threads[thread].push_back(std::move(step));
}

json::Value parse_line(std::string_view text) {
  constexpr ptrdiff_t kMaxArrays = 4096;  // The JSON parser recurses.
  if (std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; }) > kMaxArrays) damaged();
  llvm::Expected<json::Value> parsed = json::parse(text);
  if (!parsed) throw Error("the stored test is damaged: " + llvm::toString(parsed.takeError()));
  return std::move(*parsed);
}

}  // namespace

std::string store_scenario(const ClassModel& model, const Scenario& scenario) {
  std::string text;
  llvm::raw_string_ostream out(text);
  const auto store = [&](const std::vector<Step>& steps, const json::Value& part) {
    for (const Step& step : steps) {
      json::Object line = store_step(model, step);
      line["in"] = part;
      out << json::Value(std::move(line)) << '\n';
    }
  };
  store(scenario.prefix, "prefix");
  for (size_t thread = 0; thread < scenario.threads.size(); ++thread) store(scenario.threads[thread], thread);
  store(scenario.suffix, "suffix");
  return text;
}

Scenario load_scenario(const ClassModel& model, std::string_view stored) {
  std::vector<json::Value> lines;
  for (const std::string_view line : lines_of(stored)) {
    if (!trim(line).empty()) lines.push_back(parse_line(line));
  }
  if (!lines.empty() && lines.front().getAsArray() != nullptr)
    lines = present(convert_first_format(model, lines));
  Scenario scenario;
  for (const json::Value& line : lines) load_line(model, present(line.getAsObject()), scenario);
  if (flaw_of(model, scenario)) damaged();
  return scenario;
}

}  // namespace heddle
