#include "config/option.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

using Values = std::vector<std::string>;

template <class Number>
Option any_number_option(std::string name, std::string help, Number& target, Number least, Number most) {
  return {std::move(name),
          "N",
          std::move(help),
          Option::Arity::One,
          [&target, least, most](const std::string& text) {
            target = static_cast<Number>(parse_number(text, least, most));
          },
          [&target, least] { return target < least ? Values{} : Values{std::to_string(target)}; }};
}

}  // namespace

Option switch_option(std::string name, std::string help, bool& target) {
  return {std::move(name),
          "",
          std::move(help),
          Option::Arity::Switch,
          [&target](const std::string& text) { target = parse_word(text, {"false", "true"}) == 1; },
          [&target] { return target ? Values{"true"} : Values{}; }};
}

Option text_option(std::string name, std::string value_name, std::string help, std::string& target) {
  return {std::move(name),
          std::move(value_name),
          std::move(help),
          Option::Arity::One,
          [&target](const std::string& text) { target = text; },
          [&target] { return target.empty() ? Values{} : Values{target}; }};
}

Option path_option(std::string name, std::string value_name, std::string help, std::string& target) {
  Option option = text_option(std::move(name), std::move(value_name), std::move(help), target);
  option.is_path = true;
  return option;
}

Option list_option(std::string name, std::string value_name, std::string help, Values& target) {
  return {std::move(name),
          std::move(value_name),
          std::move(help),
          Option::Arity::Many,
          [&target](const std::string& text) { target.push_back(text); },
          [&target] { return target; }};
}

Option number_option(std::string name, std::string help, uint64_t& target, uint64_t least, uint64_t most) {
  return any_number_option(std::move(name), std::move(help), target, least, most);
}

Option number_option(std::string name, std::string help, uint32_t& target, uint32_t least, uint32_t most) {
  return any_number_option(std::move(name), std::move(help), target, least, most);
}

Option positional(std::string name, std::string help, std::string& target) {
  return text_option(std::move(name), "", std::move(help), target);
}

Option positional(std::string name, std::string help, Values& target) {
  return list_option(std::move(name), "", std::move(help), target);
}

Option required(Option option) {
  option.required = true;
  return option;
}

Option offering(Values words, Option option) {
  option.words = std::move(words);
  return option;
}

uint64_t parse_number(const std::string& text, uint64_t least, uint64_t most) {
  std::string digits(trim(text));
  std::erase(digits, '_');
  uint64_t number = 0;
  if (llvm::to_integer(digits, number, 10) && least <= number && number <= most) return number;
  const std::string range =
      most == UINT64_MAX ? concat("of at least ", least) : concat("from ", least, " to ", most);
  throw Error(concat("expected a whole number ", range, ", not '", text, "'"));
}

double parse_seconds(const std::string& text) {
  const llvm::StringRef whole = trim(text);
  const llvm::StringRef digits = whole.take_until(llvm::isAlpha);
  const double unit = llvm::StringSwitch<double>(whole.drop_front(digits.size()).lower())
                          .Case("ms", 0.001)
                          .Case("", 1)
                          .Case("s", 1)
                          .Case("sec", 1)
                          .Case("m", 60)
                          .Case("min", 60)
                          .Case("h", 3600)
                          .Default(0);
  double number = 0;
  if (llvm::to_float(digits.trim(), number) && std::isfinite(number) && number * unit > 0)
    return number * unit;
  throw Error("expected a time such as 500ms, 30s, 5m or 1h, not '" + text + "'");
}

size_t parse_word(const std::string& text, const Values& words) {
  std::string word = llvm::StringRef(text).trim().lower();
  std::ranges::replace(word, '_', '-');
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) throw Error(concat("expected one of ", join(words, ", "), "; not '", text, "'"));
  return static_cast<size_t>(found - words.begin());
}

}  // namespace heddle
