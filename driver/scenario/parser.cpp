// Reads calls by matching them against the patterns that display them, so that whatever a report prints can
// be typed back.

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "llvm/ADT/StringExtras.h"
#include "scenario/spelling.h"
#include "scenario/text.h"
#include "scenario/values.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

using Tokens = std::span<const std::string>;

constexpr size_t kMaxCallTokens = 2000;

bool is_word_character(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

size_t token_length(std::string_view text) {
  size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  if (text.starts_with("::") || text.starts_with("||") || text.starts_with("$o")) return 2;
  if (text.starts_with("∥")) return std::string_view("∥").size();
  if (text[0] == '$') return std::min(text.find_first_not_of("0123456789", 1), text.size());
  const bool number = llvm::isDigit(text[0]) || (text[0] == '-' && text.size() > 1 && llvm::isDigit(text[1]));
  if (!number && !is_word_character(text[0])) return 1;
  const auto continues = [&](char c) {
    return number && (c == '.' || ((c == '-' || c == '+') && text[end - 1] == 'e'));
  };
  while (end < text.size() && (is_word_character(text[end]) || continues(text[end]))) ++end;
  return end;
}

// Qualifiers are dropped, so that `Frozen` and `bank::Status::Frozen` both name `Status::Frozen`.
std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    if (token == "::") {
      if (!tokens.empty() && is_word_character(tokens.back()[0])) tokens.pop_back();
    } else if (token == ">" && !tokens.empty() && tokens.back() == "-") {
      tokens.back() = ".";
    } else {
      tokens.emplace_back(token == "∥" || token == "||" ? "|" : token);
    }
  }
  return tokens;
}

int nesting_change(const std::string& token) {
  if (token == "(" || token == "{" || token == "[") return 1;
  return token == ")" || token == "}" || token == "]" ? -1 : 0;
}

// The tokens up to the first `stop` outside brackets, or up to a closing bracket without a partner.
Tokens until(Tokens tokens, std::string_view stop) {
  int depth = 0;
  size_t end = 0;
  while (end < tokens.size() && (depth > 0 || tokens[end] != stop) &&
         (depth += nesting_change(tokens[end])) >= 0)
    ++end;
  return tokens.first(end);
}

std::vector<Tokens> split_at(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  while (true) {
    const Tokens piece = pieces.emplace_back(until(tokens, separator));
    if (piece.size() == tokens.size()) return pieces;
    if (tokens[piece.size()] != separator)
      throw Error("--scenario: '" + tokens[piece.size()] + "' closes nothing");
    tokens = tokens.subspan(piece.size() + 1);
  }
}

using Holes = std::map<std::string, Tokens>;

// What stands in `text` where `pattern`, filled with `parts`, has its holes.
std::optional<Holes> match(const Pattern& pattern, const std::vector<std::string>& parts, Tokens text) {
  const std::vector<std::string> expected = tokens_of(fill_holes(pattern, parts, "$o"));
  Holes holes;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (text.empty()) return std::nullopt;
    size_t length = 1;
    if (expected[i] == "$o") {
      holes[expected[i]] = text.first(1);
    } else if (expected[i][0] == '$' && expected[i].size() > 1) {
      length = (holes[expected[i]] = until(text, i + 1 < expected.size() ? expected[i + 1] : "")).size();
    } else if (expected[i] != text[0]) {
      return std::nullopt;
    }
    text = text.subspan(length);
  }
  return text.empty() ? std::optional(holes) : std::nullopt;
}

std::vector<std::string> numbered_holes(size_t count) {
  std::vector<std::string> holes;
  for (size_t i = 0; i < count; ++i) holes.push_back(concat('$', i));
  return holes;
}

std::optional<std::string> unquoted(llvm::StringRef token, llvm::StringRef quote) {
  if (!token.consume_front(quote) || !token.consume_back(quote)) return std::nullopt;
  std::string text;
  while (!token.empty()) {
    const bool escape = token.consume_front("\\");
    if (token.empty()) return std::nullopt;
    const llvm::StringRef octal = token.take_front(3).take_while([](char c) { return c >= '0' && c <= '7'; });
    unsigned code = 0;
    if (escape && !octal.getAsInteger(8, code)) {
      text += static_cast<char>(code);
      token = token.drop_front(octal.size());
      continue;
    }
    const size_t named = escape ? llvm::StringRef("ntr").find(token[0]) : llvm::StringRef::npos;
    text += named == llvm::StringRef::npos ? token[0] : "\n\t\r"[named];
    token = token.drop_front();
  }
  return text;
}

std::optional<uint32_t> object_named(std::string_view name) {
  for (uint32_t object = 0; object < kMaxObjects; ++object) {
    if (object_name(object) == name) return object;
  }
  return std::nullopt;
}

class ScenarioParser {
 public:
  explicit ScenarioParser(const ClassModel& model) : model_(model) {}

  ParsedScenario parse(std::string_view text) {
    const std::vector<std::string> tokens = tokens_of(text);
    const std::vector<Tokens> parts = split_at(tokens, "|");
    if (parts.size() < 2) {
      throw Error(
          "--scenario needs a prefix, which may be empty, and then each thread: 'put(1) | get() | put(2)'");
    }
    if (parts.size() > kMaxThreads)
      throw Error(concat("--scenario has more than ", kMaxThreads - 1, " threads"));
    Scenario& scenario = parsed_.scenario;
    scenario.prefix = parse_calls(parts[0], true);
    for (size_t i = 1; i < parts.size(); ++i) {
      scenario.threads.push_back(parse_calls(parts[i], false));
      if (scenario.threads.back().empty()) throw Error(concat("--scenario: thread ", i, " makes no call"));
    }
    add_objects();
    choose_handles();
    if (!is_complete(model_, scenario)) {
      throw Error("--scenario: a handle must come from the prefix or from the same thread, and is used once");
    }
    return parsed_;
  }

 private:
  std::vector<Call> parse_calls(Tokens tokens, bool is_prefix) {
    std::vector<Call> calls;
    for (Tokens text : split_at(tokens, ";")) {
      if (text.empty()) continue;
      if (text.size() > kMaxCallTokens) throw Error("--scenario: a call is too long");
      if (text[0] == "auto") text = text.subspan(1);
      std::string result;
      // Not a factory or an assignment, which look the same.
      if (text.size() > 2 && text[1] == "=" && !find_call(text)) {
        result = text[0];
        text = text.subspan(2);
      }
      Call call = parse_call(text);
      if (model_.operations[call.operation].kind != OperationKind::Constructor) {
        calls.push_back(std::move(call));
        result_names_.push_back(result);
      } else if (!is_prefix || !constructed_.emplace(call.object, call).second) {
        throw Error(
            concat("--scenario: ", object_name(call.object), " must be constructed once, in the prefix"));
      }
    }
    return calls;
  }

  Call parse_call(Tokens text) {
    if (std::optional<Call> call = find_call(text)) return *call;
    throw Error(why_unmatched(text));
  }

  std::optional<Call> find_call(Tokens text) {
    for (uint32_t index = 0; index < model_.operations.size(); ++index) {
      const Operation& operation = model_.operations[index];
      if (operation.kind == OperationKind::Destructor) continue;
      std::vector<Pattern> patterns = {operation.display};
      if (operation.kind != OperationKind::Constructor) {
        patterns.insert(patterns.end(), {"$o." + operation.name + "($*)", operation.name + "($*)"});
      } else if (operation.required == 0) {
        patterns.push_back(operation.name + " $o");
      }
      for (const Pattern& pattern : patterns) {
        if (std::optional<Call> call = match_call(index, pattern, text)) return call;
      }
    }
    return std::nullopt;
  }

  std::optional<Call> match_call(uint32_t index, const Pattern& pattern, Tokens text) {
    const Operation& operation = model_.operations[index];
    for (size_t count = operation.required; count <= operation.parameters.size(); ++count) {
      std::vector<std::string> inputs;  // Out-parameters may be left out.
      for (size_t i = 0; i < count; ++i) {
        if (!operation.parameters[i].is_output) inputs.push_back(concat('$', i));
      }
      std::optional<Holes> holes = match(pattern, numbered_holes(count), text);
      if (!holes && pattern.ends_with("$*)")) holes = match(pattern, inputs, text);
      if (!holes) continue;
      const std::optional<uint32_t> object = holes->contains("$o") ? object_named((*holes)["$o"][0]) : 0;
      if (!object) continue;
      Call call{index, *object, {}};
      while (call.arguments.size() < count) {
        const Parameter& parameter = operation.parameters[call.arguments.size()];
        const std::optional<Value> value =
            parameter.is_output ? plain_value(parameter.type)
                                : parse_value(parameter.type, (*holes)[concat('$', call.arguments.size())]);
        if (!value) break;
        call.arguments.push_back(*value);
      }
      if (call.arguments.size() < count) continue;
      objects_ = std::max(objects_, *object + 1);
      return call;
    }
    return std::nullopt;
  }

  std::optional<Value> parse_value(const Type& type, Tokens text) {
    if (type.kind == TypeKind::Built) return parse_built_value(type, text);
    if (text.size() != 1) return std::nullopt;
    const llvm::StringRef token = text[0];
    Value value;
    bool valid = false;
    switch (type.kind) {
      case TypeKind::Bool:
        value.number = token == "true" || token == "1" ? 1 : 0;
        valid = value.number == 1 || token == "false" || token == "0";
        break;
      case TypeKind::Integer: valid = !token.rtrim("uUlL").getAsInteger(0, value.number); break;
      case TypeKind::Floating:
        valid = llvm::isDigit(token.ltrim('-').str()[0]) && llvm::to_float(token.rtrim('f'), value.real);
        break;
      case TypeKind::Character: {
        const std::string character = unquoted(token, "'").value_or("");
        valid = character.size() == 1;
        value.number = valid ? static_cast<unsigned char>(character[0]) : 0;
        break;
      }
      case TypeKind::String: {
        const std::optional<std::string> string = unquoted(token, "\"");
        valid = string.has_value();
        value.text = string.value_or("");
        break;
      }
      case TypeKind::Object: {
        const std::optional<uint32_t> object = object_named(token);
        valid = object.has_value();
        value.number = object.value_or(0);
        objects_ = std::max(objects_, object.value_or(0) + 1);
        break;
      }
      default:  // A handle keeps its name until choose_handles.
        value.text = token;
        valid = std::ranges::find(result_names_, value.text) != result_names_.end();
    }
    return valid ? std::optional(value) : std::nullopt;
  }

  std::optional<Value> parse_built_value(const Type& type, Tokens text) {
    for (size_t form = 0; form < type.forms.size(); ++form) {
      const std::vector<Type>& parts = type.forms[form].parts;
      std::optional<Holes> holes = match(type.forms[form].display, numbered_holes(parts.size()), text);
      if (!holes) continue;
      Value value{static_cast<int64_t>(form), 0, {}, {}};
      for (size_t i = 0; i < parts.size(); ++i) {
        const auto hole = holes->find(concat('$', i));
        std::optional<Value> part =
            hole == holes->end() ? plain_value(parts[i]) : parse_value(parts[i], hole->second);
        if (!part) break;
        value.parts.push_back(std::move(*part));
      }
      if (value.parts.size() == parts.size()) return value;
    }
    return std::nullopt;
  }

  std::string why_unmatched(Tokens text) const {
    const Tokens head = until(text, "(");
    const std::string name = head.empty() ? "" : head.back();
    std::string written;
    for (const std::string& token : text) written += token == "," ? ", " : token;
    const std::string start = concat("--scenario: cannot read '", printable(written), "': ");
    std::vector<std::string> names;
    std::vector<std::string> examples;
    for (uint32_t index = 0; index < model_.operations.size(); ++index) {
      names.push_back(model_.operations[index].name);
      if (names.back() != name) continue;
      examples.push_back(describe(model_, ValuePool(model_).plain_calls(index, 0, 1, 1).front()));
    }
    if (!examples.empty()) return concat(start, "write it like ", join(examples, " or "));
    const auto skipped = std::ranges::find(model_.skipped, name, &UncalledMethod::name);
    if (skipped != model_.skipped.end()) return concat(start, name, " is not called: ", skipped->reason);
    return concat(start, model_.name, " has no such method. Did you mean ", nearest(name, names), "?");
  }

  void add_objects() {
    const uint32_t constructor = model_.of_kind(OperationKind::Constructor).front();
    for (uint32_t object = 0; object < objects_; ++object) {
      const auto given = constructed_.find(object);
      if (given == constructed_.end()) parsed_.unconstructed.push_back(object);
      parsed_.scenario.objects.push_back(
          given != constructed_.end() ? given->second
                                      : ValuePool(model_).plain_calls(constructor, object, 1, 1).front());
    }
  }

  // Turns the name of each handle into its place among those at hand.
  void choose_handles() {
    Scenario& scenario = parsed_.scenario;
    size_t index = objects_;
    const auto choose = [&](std::vector<Call>& calls) {
      for (Call& call : calls) {
        for (size_t i = 0; i < call.arguments.size(); ++i) {
          if (model_.operations[call.operation].parameters[i].type.kind != TypeKind::Handle) continue;
          choose_handle(call.arguments[i], index, i);
        }
        ++index;
      }
    };
    choose(scenario.prefix);
    std::ranges::for_each(scenario.threads, choose);
  }

  void choose_handle(Value& value, size_t call, size_t argument) {
    const std::string name = std::exchange(value.text, "");
    for (value.number = 0; static_cast<size_t>(value.number) < call; ++value.number) {
      const uint32_t source = bind_handles(model_, parsed_.scenario)[call][argument];
      if (source != kUnbound && result_names_[source - objects_] == name) return;
    }
    throw Error(
        concat("--scenario: ", name, " must come from the prefix or from the same thread, and is used once"));
  }

  const ClassModel& model_;
  ParsedScenario parsed_;
  uint32_t objects_ = 1;
  std::map<uint32_t, Call> constructed_;
  std::vector<std::string> result_names_;  // Of each call after the constructors.
};

}  // namespace

ParsedScenario parse_scenario(const ClassModel& model, std::string_view text) {
  return ScenarioParser(model).parse(text);
}

}  // namespace heddle
