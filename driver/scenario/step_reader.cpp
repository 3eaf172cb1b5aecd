#include "scenario/step_reader.h"

#include <algorithm>
#include <ranges>

#include "scenario/spelling.h"
#include "scenario/text.h"
#include "scenario/values.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMaxCallTokens = 2000;
constexpr uint32_t kMaxTries = 20'000;  // Overloads multiply where calls are nested.
constexpr uint32_t kImpliedNames = 64;
// No text can name it.
const std::string kTemporary = "$temporary";

std::vector<std::string> numbered_holes(size_t count) {
  std::vector<std::string> holes;
  for (size_t i = 0; i < count; ++i) holes.push_back(concat('$', i));
  return holes;
}

// What stands in `text` where `pattern`, filled with `parts`, has its holes.
std::optional<std::map<std::string, Tokens>> match(const Pattern& pattern,
                                                   const std::vector<std::string>& parts, Tokens text) {
  const std::vector<Token> expected = tokens_of(fill_holes(pattern, parts));
  std::map<std::string, Tokens> holes;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (text.empty()) return std::nullopt;
    const std::string& word = expected[i].text;
    size_t length = 1;
    if (word == "$o") {
      length = (holes[word] = text.first(text[0] == "&" && text.size() > 1 ? 2 : 1)).size();
    } else if (word[0] == '$' && word.size() > 1) {
      length = (holes[word] = until(text, i + 1 < expected.size() ? expected[i + 1].text : "")).size();
    } else if (text[0] != word) {
      return std::nullopt;
    }
    text = text.subspan(length);
  }
  return text.empty() ? std::optional(holes) : std::nullopt;
}

std::optional<uint32_t> object_named(std::string_view name) {
  for (uint32_t object = 0; object < kImpliedNames; ++object) {
    if (object_name(object) == name) return object;
  }
  return std::nullopt;
}

// Spares matching the patterns of most methods.
bool may_name(const Operation& operation, Tokens text) {
  const bool is_plain = operation.kind == OperationKind::Method && !operation.name.starts_with("operator");
  return !is_plain || std::ranges::count(text, operation.name, &Token::text) > 0;
}

}  // namespace

void StepReader::restore(const Mark& mark) {
  steps_.resize(mark.steps);
  variables_.resize(mark.variables);
  implied_.resize(mark.implied);
}

void StepReader::read(Tokens text, size_t part, bool may_imply_objects, const Counters& counters) {
  if (text.size() > kMaxCallTokens)
    throw Mistake{text[0], concat("a call may have at most ", kMaxCallTokens, " words")};
  part_ = part;
  may_imply_ = may_imply_objects;
  counters_ = &counters;
  tries_ = 0;
  unknown_name_.reset();
  if (!read_statement(text) && !is_needless_declaration(text)) throw why_unmatched(text);
}

bool StepReader::read_statement(Tokens text) {
  // A factory and an assignment operator look like a result that gets a name.
  if (read_call(text, "")) return true;
  const size_t sign = until(text, "=").size();
  if (sign == 0 || sign + 1 >= text.size() || !text[sign - 1].is_word()) return false;
  return (sign > 1 && read_call(text.subspan(sign - 1), "")) ||
         read_call(text.subspan(sign + 1), text[sign - 1].text);
}

// `Registry a`, of a class that has no objects.
bool StepReader::is_needless_declaration(Tokens text) const {
  return model_.constructors().empty() && text.size() == 2 && text[1].is_word() &&
         ("::" + model_.qualified_name).ends_with("::" + text[0].text);
}

bool StepReader::read_call(Tokens text, const std::string& result) {
  if (++tries_ > kMaxTries) throw Mistake{text[0], "these calls are nested too deeply; name their results"};
  for (uint32_t index = 0; index < model_.operations.size(); ++index) {
    if (!may_name(model_.operations[index], text)) continue;
    for (const Pattern& pattern : patterns_of(model_.operations[index])) {
      if (match_call(index, pattern, text, result)) return true;
    }
  }
  return read_chain(text, result);
}

// `add(1).cancel()`.
bool StepReader::read_chain(Tokens text, const std::string& result) {
  const std::vector<Tokens> links = split_at(text, ".");
  const size_t dot = text.size() - links.back().size() - 1;
  if (links.size() < 2 || dot == 0 || text[dot - 1] != ")") return false;
  const Mark before = mark();
  if (read_call(text.first(dot), kTemporary) && variables_.size() > before.variables &&
      variables_.back().id == steps_.back().step.id) {
    std::vector<Token> rest = {
        {variables_.back().name += std::to_string(last_id_), text[dot].line, text[dot].column}};
    rest.insert(rest.end(), text.begin() + static_cast<ptrdiff_t>(dot), text.end());
    if (read_call(rest, result)) return true;
  }
  restore(before);
  return false;
}

std::vector<Pattern> StepReader::patterns_of(const Operation& operation) const {
  const std::string call = verbatim(operation.name) + "($*)";
  switch (operation.kind) {
    case OperationKind::Constructor: {
      std::vector<Pattern> patterns = {operation.display, "new " + call, call};
      if (operation.required == 0)
        patterns.insert(patterns.end(), {operation.name + " $o", "new " + operation.name});
      return patterns;
    }
    case OperationKind::Destructor: return {operation.display, "delete $o", "destroy($o)"};
    case OperationKind::Callbacks:
    case OperationKind::Identity: return {};
    default: break;
  }
  if (operation.receiver != kNoResource && operation.receiver != kObject) return {operation.display};
  Pattern display = operation.display;
  if (const size_t at = display.find("$o"); at != Pattern::npos && operation.receiver == kNoResource)
    display.replace(at, 2, model_.accessor.display);
  return {display, "$o." + call, call};
}

bool StepReader::match_call(uint32_t index, const Pattern& pattern, Tokens text, const std::string& result) {
  const Operation& operation = model_.operations[index];
  for (size_t count = operation.required; count <= operation.parameters.size(); ++count) {
    std::vector<std::string> inputs;  // Out-parameters may be left out.
    for (size_t i = 0; i < count; ++i) {
      if (!operation.parameters[i].is_output) inputs.push_back(concat('$', i));
    }
    std::optional<Holes> holes = match(pattern, numbered_holes(count), text);
    if (!holes && pattern.ends_with("$*)")) holes = match(pattern, inputs, text);
    if (!holes) continue;
    const Mark before = mark();
    if (add_step(index, *holes, count, text[0], result)) return true;
    restore(before);
  }
  return false;
}

bool StepReader::add_step(uint32_t index, Holes& holes, size_t count, const Token& place,
                          const std::string& result) {
  const Operation& operation = model_.operations[index];
  const bool names_object = holes.contains("$o");
  Step step{index};
  if (operation.receiver != kNoResource) {
    const std::optional<StepId> receiver =
        names_object ? parse_reference(operation.receiver, holes["$o"]) : default_object();
    if (!receiver) return false;
    step.receiver = *receiver;
  }
  while (step.arguments.size() < count) {
    const Parameter& parameter = operation.parameters[step.arguments.size()];
    const std::optional<Value> value =
        parameter.is_output ? plain_value(parameter.type)
                            : parse_value(parameter.type, holes[concat('$', step.arguments.size())]);
    if (!value) return false;
    step.arguments.push_back(*value);
  }
  const bool declares = operation.kind == OperationKind::Constructor && names_object;
  if (declares && !holes["$o"].back().is_word()) return false;
  const std::string& name = declares ? holes["$o"].back().text : result;
  step.id = ++last_id_;
  if (declares && part_ == 0 && adopt_implied(name, step, place)) return true;
  if (operation.makes != kNoResource && !name.empty())
    variables_.push_back({name, step.id, operation.makes, part_});
  steps_.push_back({std::move(step), part_, place});
  return true;
}

// The prefix may construct an object after it has used it.
bool StepReader::adopt_implied(const std::string& name, const Step& constructor, const Token& place) {
  const auto object =
      std::ranges::find(implied_, object_named(name).value_or(kImpliedNames), &ImpliedObject::number);
  if (object == implied_.end()) return false;
  if (object->constructor) throw Mistake{place, name + " is constructed twice"};
  object->constructor = constructor;
  return true;
}

// This thread's latest comes first, then that of the prefix, and then that of any other thread.
std::optional<StepId> StepReader::find_variable(const std::string& name, ResourceId resource) {
  const Variable* best = nullptr;
  const auto rank = [&](const Variable& variable) {
    return variable.part == part_ ? 0 : variable.part == 0 ? 1 : 2;
  };
  for (const Variable& variable : std::views::reverse(variables_)) {
    if (variable.name == name && (best == nullptr || rank(variable) < rank(*best))) best = &variable;
    if (best != nullptr && rank(*best) == 0) break;
  }
  if (best != nullptr) return best->resource == resource ? std::optional(best->id) : std::nullopt;
  const std::optional<uint32_t> number = object_named(name);
  if (resource != kObject || !number || !may_imply_ || model_.constructors().empty()) return std::nullopt;
  implied_.push_back({*number, ++last_id_});
  variables_.push_back({name, last_id_, kObject, 0});
  return last_id_;
}

// It is `a`, unless the first object has a name of the user's own.
std::optional<StepId> StepReader::default_object() {
  const auto first = std::ranges::find(variables_, kObject, &Variable::resource);
  if (first != variables_.end() && !object_named(first->name)) return first->id;
  return find_variable(object_name(0), kObject);
}

std::optional<StepId> StepReader::parse_reference(ResourceId resource, Tokens text) {
  if (text.size() > 1 && (text[0] == "&" || text[0] == "*")) text = text.subspan(1);
  if (text.size() > 3 && text[0] == "move" && text[1] == "(") text = text.subspan(2, text.size() - 3);
  if (text.size() == 1) {
    const std::optional<StepId> id = find_variable(text[0].text, resource);
    if (!id && text[0].is_word() && std::ranges::count(variables_, text[0].text, &Variable::name) == 0 &&
        !evaluate(text, *counters_) && !(may_imply_ && object_named(text[0].text)))
      unknown_name_ = text[0];
    return id;
  }
  if (text.empty() || !read_call(text, kTemporary)) return std::nullopt;
  const Step& maker = steps_.back().step;
  return model_.operations[maker.operation].makes == resource ? std::optional(maker.id) : std::nullopt;
}

std::optional<Value> StepReader::parse_value(const Type& type, Tokens text) {
  if (type.kind == TypeKind::Built) return parse_built_value(type, text);
  if (type.kind == TypeKind::Steps) return parse_steps(text);
  if (type.kind != TypeKind::Resource) return parse_literal(type, text, *counters_);
  const std::optional<StepId> maker = parse_reference(type.resource, text);
  return maker ? std::optional(Value{*maker}) : std::nullopt;
}

std::optional<Value> StepReader::parse_built_value(const Type& type, Tokens text) {
  for (size_t form = 0; form < type.forms.size(); ++form) {
    const std::vector<Type>& parts = type.forms[form].parts;
    std::optional<Holes> holes = match(type.forms[form].display, numbered_holes(parts.size()), text);
    if (!holes) continue;
    const Mark before = mark();
    Value value{static_cast<int64_t>(form)};
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto hole = holes->find(concat('$', i));
      std::optional<Value> part =
          hole == holes->end() ? plain_value(parts[i]) : parse_value(parts[i], hole->second);
      if (!part) break;
      value.parts.push_back(std::move(*part));
    }
    if (value.parts.size() == parts.size()) return value;
    restore(before);
  }
  return std::nullopt;
}

std::optional<Value> StepReader::parse_steps(Tokens text) {
  Value value;
  for (const Tokens statement : split_at(text, ";")) {
    if (statement.empty()) continue;
    if (statement[0] == "throw" || statement[0] == "return") return std::nullopt;  // Another form has it.
    const size_t before = steps_.size();
    if (!read_call(statement, "")) {
      if (!may_imply_) return std::nullopt;
      throw why_unmatched(statement);
    }
    if (steps_.size() > before + 1)
      throw Mistake{statement[0], "in a callback, no call can use the result of another"};
    value.steps.emplace_back(std::move(steps_.back().step)).id = kNoStep;
    steps_.pop_back();
  }
  return value;
}

Mistake StepReader::why_unmatched(Tokens text) const {
  const std::string start = concat("cannot read '", written(text), "': ");
  std::vector<std::string> names;
  for (const Operation& operation : model_.operations) names.push_back(operation.name);
  // The first function that the class lacks, if the text names one; or else the outermost.
  const Token* function = &text.back();
  for (const Tokens link : std::views::reverse(split_at(text, "."))) {
    const Tokens head = until(link, "(");
    if (head.empty() || head.size() == link.size()) continue;
    if (function == &text.back() || std::ranges::count(names, head.back().text) == 0) function = &head.back();
  }
  const std::string& name = function->text;
  const bool declares = text.size() > 1 && text[0].is_word() && text[1].is_word();
  std::vector<std::string> examples;
  for (uint32_t index = 0; index < names.size(); ++index) {
    if (names[index] == name || (declares && text[0] == names[index]))
      examples.push_back(describe_example(model_, index));
  }
  if (unknown_name_ && (!examples.empty() || text[0] == "delete" || text[0] == "destroy")) {
    std::vector<std::string> known;
    for (const Variable& variable : variables_) {
      if (!variable.name.starts_with(kTemporary)) known.push_back(variable.name);
    }
    return {*unknown_name_,
            concat(start, "no step makes ", unknown_name_->text,
                   known.empty() ? "" : concat(". Did you mean ", nearest(unknown_name_->text, known), "?"))};
  }
  if (!examples.empty()) return {text[0], concat(start, "write it like ", join(examples, " or "))};
  const auto skipped = std::ranges::find(model_.skipped, name, &UncalledMethod::name);
  if (skipped != model_.skipped.end())
    return {*function, concat(start, name, " is not called: ", skipped->reason)};
  if (std::ranges::count(text, "(", &Token::text) == 0 && text.size() > 2)
    return {text[0], start + "it is no call. A comment starts with // or #"};
  return {*function,
          concat(start, model_.name, " has no such method. Did you mean ", nearest(name, names), "?")};
}

}  // namespace heddle
