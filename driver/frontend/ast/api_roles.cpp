// Which functions of a C API make the object and which ends it. A signature rules most out, and the name
// decides among the rest.

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "frontend/ast/context.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

class ApiReader {
 public:
  ApiReader(const Context& context, const std::vector<Callee>& api) : context_(context), api_(api) {
    for (const Callee& callee : api) {
      const std::vector<std::string> words = words_of(callee.name);
      for (const std::string& word : std::set(words.begin(), words.end())) ++uses_[word];
    }
  }

  std::vector<ApiRole> read() {
    roles_.resize(api_.size());
    has_maker_ = std::ranges::any_of(api_, [&](const Callee& callee) { return makes(callee); });
    for (size_t i = 0; i < api_.size(); ++i) {
      const Callee& callee = api_[i];
      if (makes(callee)) roles_[i].kind = Kind::Maker;
      if (initialises(callee)) roles_[i].kind = Kind::Initialiser;
    }
    if (!has(Kind::Maker) && !has(Kind::Initialiser)) choose_loosely_named_initialiser();
    choose_destructor();
    for (size_t i = 0; i < api_.size(); ++i) {
      if (roles_[i].kind != Kind::Method && roles_[i].kind != Kind::Maker) continue;
      if (const Objection objection = objection_to(api_[i]); objection.rule)
        roles_[i] = {Kind::Uncalled, objection};
    }
    return roles_;
  }

 private:
  using Kind = ApiRole::Kind;

  bool has(Kind kind) const { return std::ranges::count(roles_, kind, &ApiRole::kind) > 0; }
  bool says(Rule rule, const std::string& word) const { return context_.rules.matches(rule, word); }

  static bool is_verb(const std::string& word) {
    return std::ranges::any_of(std::array{Rule::Initialiser, Rule::Destroys, Rule::Frees, Rule::Closes},
                               [&](Rule rule) { return fits(rule, word); });
  }

  // Without the name of the type, and what half of the functions share: `create job` of pool_create_job.
  std::vector<std::string> own_words(const Callee& callee) const {
    const std::vector<std::string> of_type =
        words_of(concat(context_.model().name, '_', name_of(context_.self)));
    std::vector<std::string> words = words_of(callee.name);
    std::erase_if(words, [&](const std::string& word) {
      const bool is_prefix =
          uses_.at(word) > 1 && 2 * uses_.at(word) >= api_.size() && word != words_of(callee.name).back();
      return !is_verb(word) && (word.size() == 1 || is_prefix || std::ranges::count(of_type, word) > 0);
    });
    if (words.empty()) words.emplace_back();
    return words;
  }

  bool fills_pointer(const Callee& callee) const {
    return callee.first_parameter > 0 &&
           !points_to_subject(context_, callee.function->getParamDecl(0)->getType());
  }

  bool makes(const Callee& callee) const {
    return fills_pointer(callee) || !takes_subject(context_, *callee.function);
  }

  static bool is_unary(const Callee& callee) {
    return callee.first_parameter > 0 && callee.function->getNumParams() == 1;
  }

  // Neither a count nor another object.
  bool returns_status(const Callee& callee) const {
    const QualType result = callee.function->getReturnType();
    if (result->isVoidType()) return true;
    const bool only_looks = callee.first_parameter > 0 &&
                            callee.function->getParamDecl(0)->getType()->getPointeeType().isConstQualified();
    return !only_looks &&
           (result->isBooleanType() || result->isEnumeralType() || points_to_subject(context_, result) ||
            (result->isIntegerType() && context_.types.ast().getTypeSize(result) <= 32));
  }

  bool may_initialise(const Callee& callee) const {
    const auto parameters = callee.function->parameters();
    const bool has_storage =
        !parameters.empty() && (points_to_subject(context_, parameters.front()->getType()) ||
                                points_to_subject(context_, parameters.back()->getType()));
    // A type that is not defined gets a large block, but only if no function makes one.
    return (context_.record != nullptr || !has_maker_) && has_storage && returns_status(callee);
  }

  bool is_initialising_verb(const std::string& word) const {
    return says(Rule::Initialiser, word) && !word.ends_with("ed");
  }

  // `init`, or `init_with_size`; but `create_job` and `init_job(pool*, job*)` are about something else.
  bool initialises(const Callee& callee) const {
    const std::vector<std::string> words = own_words(callee);
    if (!may_initialise(callee) || !is_initialising_verb(words.front())) return false;
    if (words.size() == 1) return true;
    const auto is_other_object = [&](const clang::ParmVarDecl* parameter) {
      const QualType pointee = parameter->getType()->getPointeeType();
      return !pointee.isNull() && pointee->isRecordType() && !pointee.isConstQualified() &&
             !is_subject(context_, pointee);
    };
    return words.front().starts_with("init") && !is_insisted_on(context_, callee) &&
           std::ranges::none_of(callee.function->parameters(), is_other_object);
  }

  void choose_loosely_named_initialiser() {
    for (size_t i = 0; i < api_.size(); ++i) {
      const std::vector<std::string> words = words_of(api_[i].name);
      if (words.empty() || !may_initialise(api_[i]) || is_insisted_on(context_, api_[i])) continue;
      if (!is_initialising_verb(words.front()) && !is_initialising_verb(words.back())) continue;
      roles_[i].kind = Kind::Initialiser;
      return;
    }
  }

  // The lower, the likelier it is to end the object. Nothing if it does not.
  std::optional<int> rank_as_destructor(const Callee& callee) const {
    if (callee.first_parameter == 0 || !returns_status(callee)) return std::nullopt;
    const std::vector<std::string> words = own_words(callee);
    const bool exact = words.size() == 1;
    const bool unary = is_unary(callee);
    const bool destroys = says(Rule::Destroys, words.back());
    const bool frees = says(Rule::Frees, words.back());
    const bool closes = says(Rule::Closes, words.back());
    if (destroys && exact && unary) return 0;
    if (is_insisted_on(context_, callee)) return std::nullopt;
    // An argument of any other kind says what to delete from the object.
    const bool takes_options = std::ranges::all_of(
        callee.function->parameters().drop_front(), [](const clang::ParmVarDecl* parameter) {
          return parameter->getType()->isFunctionPointerType() || parameter->getType()->isBooleanType();
        });
    const bool is_plain = unary && callee.function->getReturnType()->isVoidType();
    const std::string first = words_of(callee.name).empty() ? "" : words_of(callee.name).front();
    const std::array ranks = {frees && exact && unary,
                              destroys && unary,
                              closes && exact && unary,
                              destroys && exact,
                              (frees || closes) && (is_plain || (exact && takes_options)),
                              is_plain && (says(Rule::Destroys, first) || says(Rule::Frees, first))};
    const auto* const rank = std::ranges::find(ranks, true);
    return rank == ranks.end() ? std::nullopt : std::optional(static_cast<int>(rank - ranks.begin()) + 1);
  }

  // The rows list their likeliest words first.
  size_t place_of_verb(const Callee& callee) const {
    return concat(row_of(Rule::Destroys).words, ' ', row_of(Rule::Frees).words, ' ',
                  row_of(Rule::Closes).words)
        .find(own_words(callee).back());
  }

  void choose_destructor() {
    std::set<std::tuple<int, bool, size_t, size_t>> candidates;
    for (size_t i = 0; i < api_.size(); ++i) {
      if (const std::optional<int> rank = rank_as_destructor(api_[i]))
        candidates.emplace(*rank, !api_[i].function->getReturnType()->isVoidType(), place_of_verb(api_[i]),
                           i);
    }
    if (!candidates.empty()) roles_[std::get<3>(*candidates.begin())].kind = Kind::Destructor;
  }

  // One that really frees the object fails in a serial order, and so raises no alarm as a method. One that
  // only tears it down does not.
  Objection objection_to(const Callee& callee) const {
    const std::vector<std::string> words = own_words(callee);
    if (words.size() > 1 || (!takes_subject(context_, *callee.function) && !fills_pointer(callee))) return {};
    if (is_insisted_on(context_, callee) && !fills_pointer(callee)) return {};
    const std::string& verb = words.front();
    const std::string advice = "; name it with --method to test it";
    const bool whole = is_unary(callee) || callee.first_parameter == 0;
    const bool may_tear_down = is_unary(callee) && (has(Kind::Initialiser) || fills_pointer(callee));
    if (returns_status(callee) &&
        ((whole && says(Rule::Destroys, verb)) || (may_tear_down && says(Rule::Frees, verb))))
      return {"by its name it ends the object" + advice, Rule::Destroys};
    if (is_unary(callee) && says(Rule::Retains, verb))
      return {"by its name it counts references to the object" + advice, Rule::Retains};
    return {};
  }

  const Context& context_;
  const std::vector<Callee>& api_;
  std::map<std::string, size_t> uses_;  // Of each word, by how many functions.
  std::vector<ApiRole> roles_;
  bool has_maker_ = false;
};

}  // namespace

std::vector<ApiRole> api_roles(const Context& context, const std::vector<Callee>& api) {
  return ApiReader(context, api).read();
}

}  // namespace heddle
