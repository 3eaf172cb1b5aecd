#include "scenario/literals.h"

#include "llvm/ADT/StringExtras.h"

namespace heddle {
namespace {

// It wraps round, as unsigned numbers do.
class Arithmetic {
 public:
  Arithmetic(Tokens text, const Counters& counters) : rest_(text), counters_(counters) {}

  std::optional<int64_t> result() {
    const auto value = static_cast<int64_t>(sum());
    return is_valid_ && rest_.empty() ? std::optional(value) : std::nullopt;
  }

 private:
  bool take(std::string_view symbol) {
    if (rest_.empty() || rest_.front() != symbol) return false;
    rest_ = rest_.subspan(1);
    return true;
  }

  uint64_t sum() {
    for (uint64_t value = product();;) {
      if (take("-")) {
        value -= product();
      } else if (take("+") || (!rest_.empty() && rest_.front().text.starts_with('-'))) {  // As in `i-1`.
        value += product();
      } else {
        return value;
      }
    }
  }

  uint64_t product() {
    for (uint64_t value = operand();;) {
      if (take("*")) {
        value *= operand();
        continue;
      }
      const bool is_remainder = take("%");
      if (!is_remainder && !take("/")) return value;
      const auto dividend = static_cast<int64_t>(value);
      const auto divisor = static_cast<int64_t>(operand());
      is_valid_ &= divisor > 0;
      if (divisor > 0) value = is_remainder ? dividend % divisor : dividend / divisor;
    }
  }

  uint64_t operand() {
    const bool is_negated = take("-");
    uint64_t value = 0;
    if (take("(")) {
      value = sum();
      is_valid_ &= take(")");
    } else {
      value = atom();
    }
    return is_negated ? 0 - value : value;
  }

  uint64_t atom() {
    is_valid_ &= !rest_.empty();
    if (rest_.empty()) return 0;
    const std::string& text = rest_.front().text;
    rest_ = rest_.subspan(1);
    if (const auto counter = counters_.find(text); counter != counters_.end()) return counter->second;
    const llvm::StringRef digits = llvm::StringRef(text).rtrim("uUlL");
    if (int64_t value = 0; llvm::to_integer(digits, value)) return value;
    uint64_t value = 0;
    is_valid_ &= llvm::to_integer(digits, value);
    return value;
  }

  Tokens rest_;
  const Counters& counters_;
  bool is_valid_ = true;
};

}  // namespace

std::optional<int64_t> evaluate(Tokens text, const Counters& counters) {
  return Arithmetic(text, counters).result();
}

std::optional<Value> parse_literal(const Type& type, Tokens text, const Counters& counters) {
  if (type.kind == TypeKind::Integer) {
    const std::optional<int64_t> number = evaluate(text, counters);
    return number ? std::optional(Value{*number}) : std::nullopt;
  }
  if (text.size() != 1) return std::nullopt;
  const llvm::StringRef token = text[0].text;
  if (type.kind == TypeKind::Bool) {
    if (token == "true" || token == "1") return Value{1};
    return token == "false" || token == "0" ? std::optional(Value{0}) : std::nullopt;
  }
  if (type.kind == TypeKind::Floating) {
    double real = 0;
    const bool valid = llvm::isDigit(token.ltrim('-').str()[0]) && llvm::to_float(token.rtrim('f'), real);
    return valid ? std::optional(Value{.real = real}) : std::nullopt;
  }
  const std::optional<std::string> letters = unquoted(token, type.kind == TypeKind::String ? '"' : '\'');
  if (!letters) return std::nullopt;
  if (type.kind == TypeKind::String) return Value{.text = *letters};
  return letters->size() == 1 ? std::optional(Value{static_cast<unsigned char>(letters->front())})
                              : std::nullopt;
}

}  // namespace heddle
