#include "scenario/spelling.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "llvm/ADT/StringExtras.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string escaped(char character, char quote) {
  const auto byte = static_cast<unsigned char>(character);
  if (character == quote || character == '\\') return {'\\', character};
  if (character == '\n') return "\\n";
  if (character == '\t') return "\\t";
  if (llvm::isPrint(character)) return {character};
  // Octal, because a hexadecimal escape would swallow the digits after it.
  return concat('\\', byte / 64, byte / 8 % 8, byte % 8);
}

std::string real_literal(double real) {
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), real).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string integer_expression(const Value& value) {
  if (value.stride == 0) return std::to_string(value.number);
  const std::string counter = std::abs(value.stride) == 1 ? "i" : concat(std::abs(value.stride), " * i");
  if (value.number == 0 && value.stride > 0) return counter;
  return concat(value.number, value.stride > 0 ? " + " : " - ", counter);
}

std::string scalar_literal(const Type& type, const Value& value, const ValueContext& context) {
  switch (type.kind) {
    case TypeKind::Bool: return value.number != 0 ? "true" : "false";
    case TypeKind::Character: return concat('\'', escaped(static_cast<char>(value.number), '\''), '\'');
    case TypeKind::Floating: return real_literal(value.real);
    case TypeKind::String: return string_literal(value.text);
    case TypeKind::Integer: return integer_expression(value);
    default: return context.refer ? context.refer(type, value) : "";
  }
}

std::string named_hole(char hole, const Receiver& receiver) {
  switch (hole) {
    case 'o': return receiver.object;
    case 'p': return receiver.address;
    case 'n': return receiver.number;
    case 'c': return receiver.class_name;
    default: return {hole};
  }
}

}  // namespace

std::string fill_holes(std::string_view pattern, const std::vector<std::string>& parts,
                       const Receiver& receiver) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$' || i + 1 == pattern.size()) {
      text += pattern[i];
      continue;
    }
    const char hole = pattern[++i];
    if (hole == '*') {
      if (parts.empty() && text.ends_with(", ")) {
        text.resize(text.size() - 2);
      } else if (parts.empty() && pattern.substr(i + 1).starts_with(", ")) {
        i += 2;
      }
      text += join(parts, ", ");
    } else if (llvm::isDigit(hole)) {
      size_t part = 0;
      i = std::from_chars(&pattern[i], pattern.data() + pattern.size(), part).ptr - pattern.data() - 1;
      text += parts.at(part);
    } else if (hole == 'o' && !receiver.arrow.empty() && pattern.substr(i + 1).starts_with('.')) {
      text += receiver.arrow;
      ++i;
    } else {
      text += named_hole(hole, receiver);
    }
  }
  return text;
}

Pattern verbatim(std::string_view text) {
  Pattern pattern;
  for (const char character : text) pattern.append(character == '$' ? 2 : 1, character);
  return pattern;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    // Two question marks could begin a trigraph.
    literal += character == '?' && literal.back() == '?' ? "\\?" : escaped(character, '"');
  }
  return literal + '"';
}

std::string value_initializer(const Type& type, const Value& value, const ValueContext& context) {
  if (type.kind != TypeKind::Built) return scalar_literal(type, value, context);
  const Form& form = type.forms[value.number];
  std::vector<std::string> parts;
  for (size_t i = 0; i < form.parts.size(); ++i)
    parts.push_back(value_code(form.parts[i], value.parts[i], context));
  return fill_holes(form.code, parts, context.receiver);
}

std::string value_code(const Type& type, const Value& value, const ValueContext& context) {
  static constexpr std::array kTypesOfLiterals = {"int", "bool", "char", "double", "const char *"};
  std::string code = value_initializer(type, value, context);
  const bool exact = type.kind >= TypeKind::Built ||
                     std::ranges::find(kTypesOfLiterals, type.spelling) != kTypesOfLiterals.end();
  if (exact) return value.stride == 0 ? code : concat('(', code, ')');
  const bool one_word = type.spelling.find(' ') == std::string::npos;
  return concat(one_word ? type.spelling : concat("static_cast<", type.spelling, ">"), "(", code, ")");
}

std::string value_display(const Type& type, const Value& value, const ValueContext& context) {
  if (type.kind != TypeKind::Built) return scalar_literal(type, value, context);
  const Form& form = type.forms[value.number];
  std::vector<std::string> parts;
  for (size_t i = 0; i < form.parts.size(); ++i)
    parts.push_back(value_display(form.parts[i], value.parts[i], context));
  return fill_holes(form.display, parts, context.receiver);
}

bool mentions(std::string_view code, std::string_view identifier) {
  for (size_t at = code.find(identifier); at != std::string_view::npos; at = code.find(identifier, at + 1)) {
    const size_t end = at + identifier.size();
    const bool starts = at == 0 || !is_name_character(code[at - 1]);
    if (starts && (end == code.size() || !is_name_character(code[end]))) return true;
  }
  return false;
}

std::vector<size_t> helpers_needed(const ClassModel& model, std::string code) {
  std::vector<size_t> needed;
  for (size_t i = model.helpers.size(); i-- > 0;) {
    if (!mentions(code, model.helpers[i].name)) continue;
    needed.push_back(i);
    code += concat('\n', model.helpers[i].code);
  }
  std::ranges::reverse(needed);
  return needed;
}

std::string include_lines(const ClassModel& model) {
  std::string lines;
  for (const std::string& include : model.includes) {
    std::string line = concat("#include ", include, "\n");
    if (lines.empty()) line = concat(model.before_header, line, model.after_header);
    const bool as_c = model.is_c && lines.empty();
    lines += as_c ? concat(
                        "#include <stdint.h>\n#include <sys/types.h>\n#define restrict __restrict\nextern "
                        "\"C\" {\n",
                        line, "}\n#undef restrict\n")
                  : line;
  }
  return lines;
}

}  // namespace heddle
